//! Finds a circle among the top-level modules of a crate.
//!
//! Sources are read as tokens, so a path inside a macro counts, and one in a comment does not.
//! Code under `#[cfg(test)]` may use any module.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Stands for the items that the crate's root defines itself.
const ROOT: &str = "lib";

type Graph = BTreeMap<String, BTreeSet<String>>;

/// The modules of one circle, with the first repeated at the end. The paths are below `src/`.
pub fn find_circle(files: &[(PathBuf, String)]) -> Result<Option<Vec<String>>> {
    let graph = graph(files)?;
    let mut cleared = BTreeSet::new();
    Ok(graph.keys().find_map(|start| search(&graph, &mut vec![start.clone()], &mut cleared)))
}

fn search(
    graph: &Graph,
    path: &mut Vec<String>,
    cleared: &mut BTreeSet<String>,
) -> Option<Vec<String>> {
    let last = path.last()?.clone();
    for next in graph.get(&last).into_iter().flatten().filter(|next| **next != last) {
        let earlier = path.iter().position(|module| module == next);
        path.push(next.clone());
        if let Some(start) = earlier {
            return Some(path.split_off(start));
        } else if !cleared.contains(next)
            && let Some(circle) = search(graph, path, cleared)
        {
            return Some(circle);
        }
        path.pop();
    }
    cleared.insert(last);
    None
}

fn top_module(file: &Path) -> String {
    let first = Path::new(file.iter().next().unwrap_or_default());
    first.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// For each module, those that it uses.
fn graph(files: &[(PathBuf, String)]) -> Result<Graph> {
    let modules = BTreeSet::from_iter(files.iter().map(|(file, _)| top_module(file)));
    let (mut named, mut homes) = (Graph::new(), BTreeMap::new());
    for (file, text) in files {
        let tokens: TokenStream =
            text.parse().map_err(|why| anyhow!("{}: {why}", file.display()))?;
        let (module, tokens) = (top_module(file), Vec::from_iter(tokens));
        let names = named.entry(module.clone()).or_default();
        if module != ROOT {
            let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
            collect(&tokens, depth, names);
            continue;
        }
        for item in tokens.split_inclusive(|token| is(token, ";")) {
            // What precedes the `use` of a re-export may be the end of an item with a body.
            let import = item.iter().position(|token| is(token, "use"));
            let (code, import) = item.split_at(import.unwrap_or(item.len()));
            let imported = words(import);
            if let Some(home) = imported.iter().find(|word| modules.contains(*word)) {
                homes.extend(imported.iter().map(|word| (word.clone(), home.clone())));
            }
            if !matches!(code, [.., keyword, _, _] if is(keyword, "mod")) {
                names.extend(words(code));
            }
        }
    }
    let home = |name: &String| {
        modules.get(name).or(homes.get(name)).map_or(ROOT, String::as_str).to_owned()
    };
    Ok(named
        .iter()
        .map(|(module, names)| (module.clone(), names.iter().map(home).collect()))
        .collect())
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.starts_with(mark.as_char()),
        _ => false,
    }
}

/// Every identifier, at any depth.
fn words(tokens: &[TokenTree]) -> Vec<String> {
    let each = tokens.iter().map(|token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(&Vec::from_iter(group.stream())),
        _ => Vec::new(),
    });
    each.flatten().collect()
}

/// Adds each name that code in a module `depth` below the root takes from the root.
fn collect(mut tokens: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    while let [first, rest @ ..] = tokens {
        // Each step of a path is a word and two colons.
        let is_step = |step: &[TokenTree], word| matches!(step, [it, a, b] if is(it, word) && is(a, ":") && is(b, ":"));
        let ups = tokens.chunks(3).take_while(|step| is_step(step, "super")).count();
        let from_crate = tokens.chunks(3).next().is_some_and(|step| is_step(step, "crate"));
        tokens = match (first, rest) {
            _ if from_crate || ups > 0 => {
                let after = &tokens[3 * ups.max(1)..];
                match after.first().filter(|_| from_crate || ups == depth) {
                    Some(TokenTree::Group(list)) => {
                        let list = Vec::from_iter(list.stream());
                        let paths = list.split(|token| is(token, ","));
                        names.extend(paths.filter_map(|path| Some(path.first()?.to_string())));
                    }
                    name => names.extend(name.map(TokenTree::to_string)),
                }
                after
            }
            (_, [attribute, item @ ..])
                if is(first, "#") && words(std::slice::from_ref(attribute)) == ["cfg", "test"] =>
            {
                let end = item.iter().position(|token| is(token, ";") || is_body(token));
                &item[end.map_or(item.len(), |end| end + 1)..]
            }
            (_, [_, TokenTree::Group(body), after @ ..]) if is(first, "mod") => {
                collect(&Vec::from_iter(body.stream()), depth + 1, names);
                after
            }
            (TokenTree::Group(group), _) => {
                collect(&Vec::from_iter(group.stream()), depth, names);
                rest
            }
            _ => rest,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The circle in a crate whose module `a` uses `b`, if `file` has this text.
    fn circle(file: &str, text: &str) -> Option<String> {
        let root =
            "mod a; mod b; mod c; pub use a::{Thing, make as build}; pub fn main() { a::go() }";
        let files = [
            ("lib.rs", root),
            ("a.rs", "use crate::b::X;"),
            ("c.rs", "use crate::a;"),
            (file, text),
        ];
        let files = files.map(|(file, text)| (file.into(), text.to_owned()));
        find_circle(&files).unwrap().map(|names| names.join(" "))
    }

    #[test]
    fn each_way_to_name_a_module_closes_a_circle() {
        for (file, text) in [
            ("b.rs", "use crate::a::Thing;"),
            ("b.rs", "use crate::{b::X, a::{Thing, make}};"),
            ("b.rs", "use super::a;"),
            ("b.rs", "use crate::Thing;"),
            ("b.rs", "fn f() { println!(\"{}\", crate::build()) }"),
            ("b.rs", "mod inner { use super::super::a; }"),
            ("b.rs", "#[cfg(test)] mod tests {} use crate::a;"),
            ("b/deep.rs", "use super::super::a;"),
        ] {
            assert_eq!(circle(file, text).as_deref(), Some("a b a"), "{text}");
        }
        assert_eq!(circle("b.rs", "use crate::c;").as_deref(), Some("a b c a"));
        assert_eq!(circle("b.rs", "use crate::main;").as_deref(), Some("a b lib a"));
    }

    #[test]
    fn a_modules_own_parts_comments_and_tests_close_none() {
        for (file, text) in [
            ("b/deep.rs", "use super::a;"),
            ("b.rs", "mod inner { use super::a; }"),
            ("b.rs", "// crate::a\npub(crate) fn a() {}"),
            ("b.rs", "#[cfg(test)] mod tests { use crate::a; }"),
        ] {
            assert_eq!(circle(file, text), None, "{text}");
        }
    }
}
