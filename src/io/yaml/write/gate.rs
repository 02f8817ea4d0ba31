//! The keys of a gate.

use super::{ModelWriter, OptionalEntry, part};
use crate::io::yaml::emit::CollectionLayout::{Inline, Lines};
use crate::io::yaml::emit::{OutputEntry, OutputValue};
use crate::io::yaml::read::{is_by_state, read_effect};
use crate::io::yaml::tree::{Content, MapEntry, Value, entries, items};
use crate::model::gate::{is_inert, rest, severity_by_name};
use crate::model::{Node, NodeKey, NoisyMax};

impl<'a> ModelWriter<'a> {
    /// Whether `node` is a gate that `noisy_or` cannot spell to the last digit, or one that its `old` entry does not spell so.
    pub(super) fn needs_noisy_max(&self, node: &Node, old: Option<&Value>) -> bool {
        node.gate().is_some_and(|gate| {
            part(old, "noisy_max").is_some()
                || !self.after.is_noisy_or(node)
                || gate.effects().any(|effect| effect[0] != rest(effect))
        })
    }

    pub(super) fn gate(&self, node: &Node, old: Option<&'a Value>) -> [OptionalEntry<'a>; 4] {
        let [key, other] = if self.needs_noisy_max(node, old) {
            ["noisy_max", "noisy_or"]
        } else {
            ["noisy_or", "noisy_max"]
        };
        let [mut severity, mut causes, mut leak] = [None, None, None];
        if let Some(gate) = node.gate() {
            let (old_severity, old_leak) = (part(old, "severity"), part(old, "leak"));
            if old_severity.is_some() || severity_by_name(node.states()).as_ref() != Some(&gate.severity) {
                let name = |(level, &state)| self.state(items(old_severity).get(level), node.key, state);
                severity =
                    Some(OutputValue::List(Inline, gate.severity.iter().enumerate().map(name).collect()));
            }
            causes = Some(self.causes(node, gate, part(old, key)));
            if old_leak.is_some() || !is_inert(&gate.leak) {
                leak = Some(self.effect(node, gate, &gate.leak, old_leak));
            }
        }
        [("severity", severity), (other, None), (key, causes), ("leak", leak)]
    }

    fn causes(&self, node: &Node, gate: &NoisyMax, old: Option<&'a Value>) -> OutputValue<'a> {
        let cause =
            |parent: NodeKey, at: usize, old| self.cause(node, gate, at, &self.after.nodes[parent], old);
        let parents = node.parents.iter().copied().zip(0..);
        match old.map(|old| &old.content) {
            Some(Content::List(old)) => OutputValue::List(
                Inline,
                parents.map(|(parent, at)| cause(parent.node, at, old.get(at))).collect(),
            ),
            _ => OutputValue::Map(Lines, self.by_node(old, parents, cause)),
        }
    }

    fn cause(
        &self,
        node: &Node,
        gate: &NoisyMax,
        at: usize,
        parent: &Node,
        old: Option<&'a Value>,
    ) -> OutputValue<'a> {
        let was_by_state = old.is_some_and(|old| is_by_state(old, parent));
        if let Some(holds) = gate.holding_state(at, parent.states()).filter(|_| !was_by_state) {
            return self.effect(node, gate, gate.effect(at, holds), old);
        }
        let old = old.filter(|_| was_by_state);
        let field = |(state, effect): (usize, &[f64])| {
            let old = self.entry_of(old, parent.key, state);
            let old_value = old.map(|old| &old.value);
            // Under a cause that holds or does not, a number would be read as part of the effect of its holding.
            let value = match parent.states().len() {
                2 => self.named_effect(node, gate, effect, old_value),
                _ => self.effect(node, gate, effect, old_value),
            };
            let key = self.state(old.map(|old| &old.key), parent.key, state);
            (old.is_some() || !is_inert(effect)).then_some(OutputEntry { old, key, value })
        };
        OutputValue::Map(Lines, gate.effects_of(at).enumerate().filter_map(field).collect())
    }

    fn effect(
        &self,
        node: &Node,
        gate: &NoisyMax,
        effect: &[f64],
        old: Option<&'a Value>,
    ) -> OutputValue<'a> {
        match (old.filter(|old| read_effect(old, node, gate).is_ok_and(|was| was == effect)), effect) {
            (Some(old), _) => OutputValue::Kept(old),
            (None, &[absent, p]) if absent == rest(effect) => OutputValue::Number(p),
            (None, _) => self.named_effect(node, gate, effect, old),
        }
    }

    /// The chance of each state that `effect` brings about, and that of no effect unless it is the rest.
    fn named_effect(
        &self,
        node: &Node,
        gate: &NoisyMax,
        effect: &[f64],
        old: Option<&'a Value>,
    ) -> OutputValue<'a> {
        let field = |(level, (&state, &p)): (usize, (&usize, &f64))| {
            let old = self.entry_of(old, node.key, state);
            let key = self.state(old.map(|old| &old.key), node.key, state);
            let value = OutputValue::number(old.map(|old| &old.value), p);
            let is_implied = p == if level == 0 { rest(effect) } else { 0.0 };
            (old.is_some() || !is_implied).then_some(OutputEntry { old, key, value })
        };
        OutputValue::Map(Inline, gate.severity.iter().zip(effect).enumerate().filter_map(field).collect())
    }

    /// The entry of an `old` map for what is now `state` of `node`.
    fn entry_of(&self, old: Option<&'a Value>, node: NodeKey, state: usize) -> Option<&'a MapEntry> {
        let origin = self.states[&node][state]?;
        entries(old).iter().find(|entry| self.old_labels.state(node, entry.name()) == Some(origin))
    }
}
