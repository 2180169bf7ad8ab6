//! Imports point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use awsedge_rig::repository;
use regex_lite::Regex;

/// For each of a crate's top modules, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_top_modules_of_a_crate_import_each_other() {
    let mut cycles = Vec::new();
    for folder in entries(&repository().join("crates")) {
        let imports = imports(&folder.join("src"));
        assert!(!imports.is_empty(), "{} has no module", folder.display());
        cycles.extend(cycle(imports).map(|it| format!("{}: {it:#?}", folder.display())));
    }
    assert!(cycles.is_empty(), "{}", cycles.join("\n"));
}

#[test]
fn the_engine_depends_on_no_services_sdk() {
    let lock = fs::read_to_string(repository().join("Cargo.lock")).unwrap();
    let quoted = Regex::new(r#"(?m)^ "([\w-]+)"#).unwrap();
    let (mut reached, mut open) = (BTreeSet::new(), vec!["awsedge-engine".to_owned()]);
    while let Some(name) = open.pop() {
        let heading = format!("\nname = \"{name}\"\n");
        for package in lock
            .split("[[package]]")
            .filter(|it| it.starts_with(&heading))
        {
            let needs = quoted.captures_iter(package).map(|it| it[1].to_owned());
            open.extend(needs.filter(|name| reached.insert(name.clone())));
        }
    }
    assert!(reached.contains("tfplugin"), "{reached:?}");
    reached.retain(|name| name.starts_with("aws-sdk-"));
    assert!(reached.is_empty(), "the engine needs {reached:?}");
}

#[test]
fn a_cycle_is_found_through_groups_re_exports_and_super() {
    let source = tempfile::tempdir().unwrap();
    fs::create_dir(source.path().join("c")).unwrap();
    for (file, text) in [
        ("lib.rs", "pub use b::{Other, Thing};"),
        ("a.rs", "use crate::{leaf::{x, y}, Thing};"),
        ("b.rs", "use super::c::Inner; // crate::user"),
        ("c/inner.rs", "fn f() { crate::a::g() }"),
        ("leaf.rs", "#[cfg(test)]\nmod tests { use crate::a; }"),
        ("user.rs", "use crate::a;"),
    ] {
        fs::write(source.path().join(file), text).unwrap();
    }
    let cycle = cycle(imports(source.path())).unwrap();
    assert_eq!(Vec::from_iter(cycle.keys()), ["a", "b", "c"]);
}

fn imports(source: &Path) -> Imports {
    let roots = ["lib.rs", "main.rs"].map(|root| source.join(root));
    let root: String = roots
        .iter()
        .filter(|it| it.exists())
        .map(|it| code(it))
        .collect();
    let word = Regex::new(r"\w+").unwrap();
    let mut homes = BTreeMap::new();
    for found in Regex::new(r"\buse (\w+)::([^;]+);")
        .unwrap()
        .captures_iter(&root)
    {
        let names = word.find_iter(&found[2]);
        homes.extend(names.map(|name| (name.as_str().to_owned(), found[1].to_owned())));
    }
    let mut imports = Imports::new();
    for top in entries(source).into_iter().filter(|it| !roots.contains(it)) {
        let module = top.file_stem().unwrap().to_string_lossy().into_owned();
        let named = imports.entry(module).or_default();
        for file in files(&top) {
            let depth = file.strip_prefix(source).unwrap().iter().count();
            let to_root = "super::".repeat(depth - usize::from(file.ends_with("mod.rs")));
            named.extend(named_from_root(&code(&file), &to_root));
        }
    }
    let modules = BTreeSet::from_iter(imports.keys().cloned());
    for (module, named) in &mut imports {
        let home = |name: &String| modules.get(name).or(homes.get(name)).cloned();
        *named = named
            .iter()
            .filter_map(home)
            .filter(|it| it != module)
            .collect();
    }
    imports
}

/// The first segment of each path that starts at the crate's root.
fn named_from_root(code: &str, to_root: &str) -> Vec<String> {
    let token = Regex::new(r"\w+|[{},]").unwrap();
    let start = Regex::new(&format!(r"(?:^|[^:\w])(?:crate::|{to_root})")).unwrap();
    let mut names = Vec::new();
    for found in start.find_iter(code) {
        let (mut depth, mut is_first) = (0, true);
        for token in token.find_iter(&code[found.end()..]).map(|it| it.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => is_first = depth == 1,
                name if std::mem::take(&mut is_first) => names.push(name.to_owned()),
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
    }
    names
}

/// What is left when every module that imports none, or that none imports, is taken away.
fn cycle(mut imports: Imports) -> Option<Imports> {
    loop {
        let before = imports.clone();
        imports.retain(|module, named| {
            named.retain(|other| before.contains_key(other));
            !named.is_empty() && before.values().any(|named| named.contains(module))
        });
        if imports == before {
            return Some(imports).filter(|left| !left.is_empty());
        }
    }
}

/// Without comments and unit tests.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let comment = Regex::new(r"(?m)(^|\s)//.*").unwrap();
    comment.replace_all(product, "").into_owned()
}

fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|it| files(it)).collect();
    }
    let is_code = path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs");
    Vec::from_iter(is_code.then(|| path.to_owned()))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}
