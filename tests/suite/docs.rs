//! The RON and the links in the docs. Their Rust is compiled as doctests.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use bevy_buffs::prelude::*;

fn in_root(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(in_root(path)).unwrap()
}

/// The part of a page before this heading.
pub fn read_until(path: &str, heading: &str) -> String {
    read(path).split_once(heading).unwrap().0.to_owned()
}

pub fn ron_blocks(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```ron").skip(1);
    blocks.map(|rest| rest.split("```").next().unwrap())
}

/// The manual's pages, by their paths from the root.
fn page_names() -> Vec<String> {
    let entries = fs::read_dir(in_root("docs")).unwrap();
    entries
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()))
        .filter(|name| name.ends_with(".md"))
        .chain(["README.md", "CHANGELOG.md"].map(String::from))
        .collect()
}

fn without_code_blocks(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// As GitHub and rustdoc make them from the headings.
fn anchors(page: &str) -> Vec<String> {
    let prose = without_code_blocks(page).to_lowercase();
    let headings = prose.lines().filter(|line| line.starts_with('#'));
    headings
        .map(|line| line.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), ""))
        .map(|heading| heading.trim().replace(' ', "-"))
        .collect()
}

/// Reads `[label]: target`.
fn link_definition(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix('[')?.split_once("]: ")
}

/// Checks a link's target, and returns the path that leads to the same place in rustdoc.
fn follow(page_name: &str, target: &str) -> String {
    let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    let path = match file {
        "" => in_root(page_name),
        _ => in_root(page_name).with_file_name(file),
    };
    assert!(path.exists(), "{page_name}: there is no {target}");
    if let Some(anchor) = anchor.strip_prefix('#') {
        let is_heading = anchors(&read(&path)).iter().any(|it| it == anchor);
        assert!(is_heading, "{page_name}: there is no {target}");
    }
    let name = path.file_name().unwrap().to_str().unwrap();
    let module = name.to_lowercase().replace('-', "_");
    match module.split_once('.') {
        Some((page, "md")) => format!("crate::manual::{page}{anchor}"),
        Some((asset, "buffs.ron")) => format!("crate::manual::assets::{asset}"),
        _ => "crate::manual#files-in-the-repository".to_owned(),
    }
}

#[test]
fn every_page_is_listed_and_its_links_work_in_the_repository_and_in_rustdoc() {
    let readme = read("README.md");
    let modules = read("src/manual.rs");
    for name in page_names() {
        let is_listed = name == "README.md" || readme.contains(&name);
        assert!(is_listed, "the README does not list {name}");

        let page = read(&name);
        let definitions = BTreeMap::from_iter(page.lines().filter_map(link_definition));
        let prose = without_code_blocks(&page);
        let text = String::from_iter(prose.split('`').step_by(2));
        let labels = text.split("][").skip(1);
        assert_eq!(
            BTreeSet::from_iter(labels.map(|rest| rest.split(']').next().unwrap())),
            BTreeSet::from_iter(definitions.keys().copied()),
            "{name}: the labels that it uses, and those that it defines"
        );
        for rest in text.split("](").skip(1) {
            let target = rest.split(')').next().unwrap();
            if target.starts_with('#') {
                follow(&name, target);
            } else {
                let is_picture = target.ends_with(".png") || target.ends_with(".svg");
                assert!(
                    is_picture || target.starts_with("https://"),
                    "{name}: rustdoc cannot follow {target}; write it as `[text][label]`"
                );
            }
        }

        let include = format!("include_str!(\"../{name}\")");
        let Some(module) = modules.split("\n\n").find(|item| item.contains(&include)) else {
            panic!("src/manual.rs has no module for {name}");
        };
        let found = module
            .lines()
            .filter_map(|line| link_definition(line.split_once(' ')?.1))
            .map(|(label, path)| (label, path.to_owned()));
        let expected = definitions
            .iter()
            .map(|(&label, target)| (label, follow(&name, target)));
        assert_eq!(
            BTreeMap::from_iter(found),
            BTreeMap::from_iter(expected),
            "{name}: the links of its module, and what they should be"
        );
    }
}

#[test]
fn every_ron_sample_loads() {
    let pages = Vec::from_iter(page_names().into_iter().map(read));
    let samples = Vec::from_iter(pages.iter().flat_map(|page| ron_blocks(page)));
    assert!(samples.len() >= 10);
    for sample in samples {
        if sample.contains("version:") {
            Snapshot::from_ron(sample).unwrap();
        } else {
            Definitions::from_ron(sample).unwrap();
        }
    }
}

/// The fields and variants of a file: its words outside comments and quotes.
fn bare_words(file: &str) -> BTreeSet<String> {
    let lines = file.lines().filter_map(|line| line.split("//").next());
    let code = Vec::from_iter(lines.flat_map(|line| line.split('"').step_by(2))).join(" ");
    let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.map(String::from).collect()
}

#[test]
fn the_assets_load_together_use_every_field_and_have_their_icons() {
    let files = ["rpg", "idle", "pet"].map(|name| read(format!("assets/{name}.buffs.ron")));
    let sets = files
        .iter()
        .map(|text| DefinitionSet::from_ron("asset", text).unwrap());
    let all = Definitions::check(sets).unwrap();
    let arena = read("assets/arena.buffs.ron");
    let icons = all
        .effects()
        .map(|e| e.icon())
        .chain(all.cooldowns().map(|c| c.icon()));
    for icon in icons
        .flatten()
        .chain(arena.split('"').filter(|text| text.ends_with(".png")))
    {
        assert!(in_root("assets").join(icon).exists(), "{icon}");
    }

    let reference = read_until("docs/ron-format.md", "## Formulas");
    let rows = reference.lines().filter_map(|row| row.strip_prefix("| `"));
    let words = Vec::from_iter(rows.map(|row| row.split(['`', '(']).next().unwrap()));
    assert!(words.len() > 40);
    // The default need not be spelt out, and data needs the types of a game.
    let used = bare_words(&files[0]);
    let unused = words.into_iter().filter(|word| !used.contains(*word));
    assert_eq!(Vec::from_iter(unused), ["data", "Refresh"]);
}

#[test]
fn the_assets_use_every_cause_and_every_action() {
    let assets = ["rpg", "caster", "cards"]
        .map(|name| read(format!("assets/{name}.buffs.ron")))
        .concat();
    let reference = read_until("docs/rules.md", "## Hits");
    let rows = reference.lines().filter_map(|row| row.strip_prefix("| `"));
    let words = Vec::from_iter(rows.map(|row| row.split(['`', '(']).next().unwrap()));
    assert!(words.len() > 20);
    assert_eq!(
        Vec::from_iter(
            words
                .into_iter()
                .filter(|word| !bare_words(&assets).contains(*word))
        ),
        [""; 0]
    );
}
