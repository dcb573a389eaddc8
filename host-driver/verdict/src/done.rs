//! The fields of a `DONE` line.

use std::collections::HashMap;

/// The target's own account of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Done {
    /// How many tests were selected.
    pub matched: usize,
    /// How many passed.
    pub passed: usize,
    /// How many failed.
    pub failed: usize,
    /// Whether initialization and the boot checks succeeded.
    pub init_ok: bool,
    /// Whether the tests were only listed.
    pub list: bool,
    /// How many tests were left out as ignored.
    pub ignored: usize,
    /// The run ID, which HAMR's images do not have.
    pub run: Option<String>,
}

impl Done {
    /// Unknown fields are ignored. A word that is no field, or a field given twice, means that
    /// other output ran into the line.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut fields = HashMap::new();
        for word in text.split_ascii_whitespace() {
            let (key, value) = word.split_once('=')?;
            if fields.insert(key, value).is_some() {
                return None;
            }
        }
        let field = |key| fields.get(key).copied();
        Some(Self {
            matched: count(field("matched")?)?,
            passed: count(field("passed")?)?,
            failed: count(field("failed")?)?,
            init_ok: match field("init")? {
                "ok" => true,
                "failed" => false,
                _ => return None,
            },
            list: match field("list") {
                None => false,
                Some("1") => true,
                Some(_) => return None,
            },
            ignored: field("ignored").map_or(Some(0), count)?,
            run: match field("run") {
                Some("") => return None,
                run => run.map(str::to_owned),
            },
        })
    }
}

/// `str::parse` alone would also take a sign.
fn count(text: &str) -> Option<usize> {
    let digits = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| digits)
}
