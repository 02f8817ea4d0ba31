//! A result that the worker computes for whatever was asked last.

/// Keeps the previous answer while the next is on its way, so that a view can show it as stale.
#[derive(Debug)]
pub struct Latest<Question, Answer> {
    asked: Option<Question>,
    answer: Option<Answer>,
    fresh: bool,
}

impl<Question, Answer> Default for Latest<Question, Answer> {
    fn default() -> Self {
        Self { asked: None, answer: None, fresh: false }
    }
}

impl<Question: PartialEq, Answer> Latest<Question, Answer> {
    /// Notes what is wanted now. `true` means that it is new, and that the caller should start the work.
    pub fn ask(&mut self, question: Question) -> bool {
        let new = self.asked.as_ref() != Some(&question);
        if new {
            (self.asked, self.fresh) = (Some(question), false);
        }
        new
    }

    pub fn receive(&mut self, answer: Answer) {
        (self.answer, self.fresh) = (Some(answer), true);
    }

    /// The newest answer, even if it is to an earlier question.
    pub fn last(&self) -> Option<&Answer> {
        self.answer.as_ref()
    }

    /// The answer to the current question, once it has come.
    pub fn fresh(&self) -> Option<&Answer> {
        self.answer.as_ref().filter(|_| self.fresh)
    }
}
