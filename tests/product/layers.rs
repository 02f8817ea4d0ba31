//! Imports run one way: between the modules, and between any two files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::{Item, UseTree, Visibility};

/// A module imports only from the layers above its own.
const LAYERS: [&[&str]; 13] = [
    &["progress", "text", "usage"],
    &["stats", "model", "diagram"],
    &["infer"],
    &["io"],
    &["learn"],
    &["api"],
    &["figure"],
    &["report"],
    &["analysis", "document"],
    &["config", "platform"],
    &["draw"],
    &["tui"],
    &["cli"],
];

/// A module or an item, by its path from the root of the crate.
type ItemPath = Vec<String>;

#[derive(Default)]
struct SourceFile {
    imports: Vec<ItemPath>,
    /// What each name that the file passes on stands for.
    reexports: BTreeMap<String, ItemPath>,
}

/// Every file but those of tests, by its module.
fn read(folder: &Path, module: ItemPath, files: &mut BTreeMap<ItemPath, SourceFile>) {
    let name = module.last().map_or("lib", String::as_str);
    let candidates = [folder.join(name).with_extension("rs"), folder.join(name).join("mod.rs")];
    let text = candidates.iter().find_map(|path| std::fs::read_to_string(path).ok()).unwrap();
    let is_test = |attributes: &[syn::Attribute]| {
        attributes
            .iter()
            .any(|attribute| attribute.parse_args::<syn::Ident>().is_ok_and(|word| word == "test"))
    };
    let mut file = SourceFile::default();
    for item in syn::parse_file(&text).unwrap().items {
        match item {
            Item::Mod(child) if child.content.is_none() && !is_test(&child.attrs) => {
                let path = [&module[..], &[child.ident.to_string()]].concat();
                let names_child = |line: &str| {
                    let mut words = line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
                    words.any(|word| word.starts_with(&format!("{}::", child.ident)))
                };
                if text
                    .lines()
                    .any(|line| !line.contains("use ") && !line.contains("//") && names_child(line))
                {
                    file.imports.push(path.clone());
                }
                read(&if module.is_empty() { folder.into() } else { folder.join(name) }, path, files);
            }
            Item::Use(import) if !is_test(&import.attrs) => {
                for (name, path) in flatten(&import.tree, module.clone()) {
                    if matches!(import.vis, Visibility::Inherited) {
                        file.imports.push(path);
                    } else {
                        file.reexports.insert(name, path);
                    }
                }
            }
            _ => {}
        }
    }
    files.insert(module, file);
}

/// Each name that `tree` brings in, with its path. That of another crate's item leads nowhere.
fn flatten(tree: &UseTree, mut path: ItemPath) -> Vec<(String, ItemPath)> {
    let mut descend = |segment: &syn::Ident| match segment.to_string().as_str() {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name.into()),
    };
    match tree {
        UseTree::Path(step) => {
            descend(&step.ident);
            flatten(&step.tree, path)
        }
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            descend(ident);
            vec![(ident.to_string(), path)]
        }
        UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, path.clone())).collect(),
        UseTree::Glob(_) => vec![("*".into(), path)],
    }
}

/// The file that defines the item at `path`.
fn definition(path: &[String], files: &BTreeMap<ItemPath, SourceFile>) -> ItemPath {
    let depth = (0..=path.len()).rfind(|&depth| files.contains_key(&path[..depth])).unwrap();
    match path.get(depth).and_then(|name| files[&path[..depth]].reexports.get(name)) {
        Some(original) if original != path => definition(original, files),
        _ => path[..depth].to_vec(),
    }
}

/// For each file, the others that it imports from.
fn imports() -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
    let mut files = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new(), &mut files);
    let sources = |module: &ItemPath| {
        files[module]
            .imports
            .iter()
            .map(|path| definition(path, &files))
            .filter(|other| other != module)
            .collect()
    };
    files.keys().filter(|module| !module.is_empty()).map(|module| (module.clone(), sources(module))).collect()
}

#[test]
fn a_module_imports_only_from_the_layers_above_its_own() {
    let imports = imports();
    let modules: BTreeSet<_> = imports.keys().map(|file| file[0].as_str()).collect();
    assert_eq!(modules, LAYERS.concat().into_iter().collect());
    let layer = |file: &ItemPath| LAYERS.iter().position(|layer| layer.contains(&file[0].as_str()));
    for (file, sources) in &imports {
        for source in sources.iter().filter(|source| source.first() != file.first()) {
            assert!(layer(source) < layer(file), "{} imports {}", file.join("::"), source.join("::"));
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    // Files that import nothing, or that nothing imports, are in no circle. Peeling them off leaves the rest.
    let mut rest = imports();
    loop {
        let imported: BTreeSet<_> = rest.values().flatten().cloned().collect();
        let before = rest.clone();
        rest.retain(|file, sources| {
            sources.retain(|source| before.contains_key(source));
            !sources.is_empty() && imported.contains(file)
        });
        if rest == before {
            break;
        }
    }
    let edges = rest.iter().flat_map(|(file, sources)| sources.iter().map(move |source| (file, source)));
    let edges: Vec<_> =
        edges.map(|(file, source)| format!("{} -> {}", file.join("::"), source.join("::"))).collect();
    assert!(edges.is_empty(), "{}", edges.join("\n"));
}
