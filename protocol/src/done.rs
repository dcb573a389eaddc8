//! The fields of a `DONE` line.

use core::fmt::{self, Display};

const MAX_FIELDS: usize = 64;

/// The target's own account of a run. `Id` is the type of text that holds its run ID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Done<Id> {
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
    pub run: Option<Id>,
}

impl<'a> Done<&'a str> {
    /// Unknown fields are ignored. A word that is no field, or a field given twice, means that
    /// other output ran into the line.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let fields = || text.split_ascii_whitespace().map(|word| word.split_once('='));
        // The search for a repeat is quadratic, and no real line has nearly so many fields.
        if fields().count() > MAX_FIELDS {
            return None;
        }
        for (index, field) in fields().enumerate() {
            let (key, _) = field?;
            if fields().take(index).flatten().any(|(earlier, _)| earlier == key) {
                return None;
            }
        }
        let field = |key| fields().flatten().find(|field| field.0 == key).map(|field| field.1);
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
                run => run,
            },
        })
    }
}

impl<Id> Done<Id> {
    /// The same, with its run ID in another type of text.
    pub fn map<Other>(self, convert: impl FnOnce(Id) -> Other) -> Done<Other> {
        let Self { matched, passed, failed, init_ok, list, ignored, run } = self;
        Done { matched, passed, failed, init_ok, list, ignored, run: run.map(convert) }
    }
}

impl<Id: Display> Display for Done<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { matched, passed, failed, ignored, .. } = self;
        let init = if self.init_ok { "ok" } else { "failed" };
        write!(f, "matched={matched} passed={passed} failed={failed} init={init}")?;
        if self.list {
            f.write_str(" list=1")?;
        }
        if *ignored > 0 {
            write!(f, " ignored={ignored}")?;
        }
        self.run.iter().try_for_each(|run| write!(f, " run={run}"))
    }
}

/// `str::parse` alone would also take a sign.
fn count(text: &str) -> Option<usize> {
    let digits = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| digits)
}
