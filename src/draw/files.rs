//! A picture as the text of a file, whose kind goes by the end of its name.

use std::path::Path;

use crate::diagram::DiagramError;
use crate::figure::{Scene, graph_scene, svg};
use crate::io::dot;
use crate::model::sketch::Sketch;
use crate::progress::Progress;
use crate::report::latex_picture;

/// Sets a scene as SVG or as TikZ.
pub type SceneWriter = fn(&Scene) -> String;

#[derive(Clone, Copy)]
pub enum GraphWriter {
    Scene(SceneWriter),
    Dot,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn scene_writer(path: &Path) -> Option<SceneWriter> {
    match extension(path).as_str() {
        "svg" => Some(svg),
        "tex" => Some(latex_picture),
        _ => None,
    }
}

impl GraphWriter {
    pub fn of(path: &Path) -> Option<Self> {
        let is_dot = matches!(extension(path).as_str(), "dot" | "gv");
        scene_writer(path).map(Self::Scene).or(is_dot.then_some(Self::Dot))
    }

    pub fn write(self, sketch: &Sketch, progress: &Progress) -> anyhow::Result<String> {
        let Self::Scene(write) = self else { return Ok(dot::write(sketch)) };
        match graph_scene(sketch, progress) {
            Ok(scene) => Ok(write(&scene)),
            Err(error @ DiagramError::Cancelled(_)) => Err(error.into()),
            Err(error) => {
                anyhow::bail!("the graph cannot be laid out, since {error}; a .dot file can hold it")
            }
        }
    }
}
