//! Wording that the host's messages share. It uses no other crate of Hyperstep.

#![forbid(unsafe_code)]

pub mod paths;

use std::io::Write;

use tabwriter::TabWriter;

/// A number with its noun, such as `1 test` or `2 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // An edit distance takes quadratic time, and nobody types a longer name.
    if name.len() > 128 {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = (name.len() / 3).clamp(1, 3).min(name.len().saturating_sub(1));
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Help for an unknown name: the nearest candidate, or else `otherwise`.
pub fn suggest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    nearest(name, candidates)
        .map_or_else(|| otherwise.to_owned(), |near| format!("did you mean `{near}`?"))
}

/// Tables under their titles, each after an empty line. Tabs part a row's columns, and a table with
/// no rows is left out.
pub fn sections<const N: usize>(tables: [(&str, Vec<String>); N]) -> String {
    let mut all = TabWriter::new(Vec::new());
    for (title, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        _ = writeln!(all, "\n{title}");
        rows.iter().for_each(|row| _ = writeln!(all, "  {row}"));
    }
    String::from_utf8_lossy(&all.into_inner().expect("a vector takes every write")).into_owned()
}
