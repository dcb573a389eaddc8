//! What a boot's console shows to have gone unchecked.

use std::collections::BTreeSet;

use hyperstep_image::Allowable;
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind, Event};

/// How a layer of checks was used. Of several boots, the one that comes last here counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LayerUse {
    /// The model has no such layer, or no test dispatched a thread.
    #[default]
    Unused,
    /// A test switched it off, and it was on for no dispatch.
    OffInTests,
    Checked,
    /// Its environment variable is `off`.
    OffForRun,
}

impl LayerUse {
    fn parse(word: &str) -> Self {
        match word {
            "off-in-tests" => Self::OffInTests,
            "checked" => Self::Checked,
            "off-for-run" => Self::OffForRun,
            _ => Self::Unused,
        }
    }

    pub fn is_off(self) -> bool {
        matches!(self, Self::OffInTests | Self::OffForRun)
    }

    fn caveat(self, what: &str, switch: &str) -> Option<String> {
        let why = match self {
            Self::Unused | Self::Checked => return None,
            Self::OffInTests => format!("every test that steps has `{switch} = off`"),
            Self::OffForRun => format!("{}_CHECKS=off", switch.to_uppercase()),
        };
        Some(format!("{what} were not checked in any dispatch: {why}"))
    }
}

#[derive(Clone, Default)]
pub struct Gaps {
    pub gumbo: LayerUse,
    pub sysverif: LayerUse,
    /// Whether the watchdog was found not to work.
    pub lacks_watchdog: bool,
    between_tests: usize,
    /// The controller's note on each clause that it cannot check.
    clauses: BTreeSet<String>,
    /// Those notes come before every test and violation, whose own notes also name clauses.
    is_past_opening: bool,
    /// The controller's note on each invariant that was allowed to break, and did.
    invariants: BTreeSet<String>,
}

impl Gaps {
    pub fn see(&mut self, event: &Event) {
        match event {
            Event::Begin(_) | Event::Violation(_) => self.is_past_opening = true,
            Event::Info(note) if !self.is_past_opening && note.starts_with("clause ") => {
                self.clauses.insert(note.clone());
            }
            Event::Info(note) if let Some(what) = note.strip_prefix("allowed: ") => {
                self.invariants.insert(what.to_owned());
            }
            Event::Data(figure) if figure.trim_end() == "watchdog works=0" => {
                self.lacks_watchdog = true;
            }
            Event::Data(figure) if let Some(fields) = figure.strip_prefix("checks ") => {
                for field in fields.split(' ').filter_map(|field| field.split_once('=')) {
                    match field {
                        ("gumbo", word) => self.gumbo = LayerUse::parse(word),
                        ("sysverif", word) => self.sysverif = LayerUse::parse(word),
                        ("between", count) => self.between_tests = count.parse().unwrap_or(0),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// Takes in the gaps of another boot of the same run.
    pub fn add(&mut self, other: &Self) {
        self.gumbo = self.gumbo.max(other.gumbo);
        self.sysverif = self.sysverif.max(other.sysverif);
        self.lacks_watchdog |= other.lacks_watchdog;
        self.between_tests = self.between_tests.saturating_add(other.between_tests);
        self.clauses.extend(other.clauses.iter().cloned());
        self.invariants.extend(other.invariants.iter().cloned());
    }

    pub fn caveats(&self) -> Vec<Caveat> {
        let off = [
            self.gumbo.caveat("threads' contracts", "gumbo"),
            self.sysverif.caveat("system assertions", "sysverif"),
            (self.between_tests > 0).then(|| {
                let slots = counted(self.between_tests, "slot");
                format!("with --no-reset, {slots} ran unchecked between tests")
            }),
        ];
        let off = off.into_iter().flatten().map(|what| Caveat::new(CaveatKind::ChecksOff, what));
        let clauses = self.clauses.iter().map(|it| Caveat::new(CaveatKind::UncheckedClause, it));
        let watchdog = self.lacks_watchdog.then(|| {
            let what = "the watchdog gets no tick here, so overruns and time limits went unchecked";
            Caveat::new(CaveatKind::Unguarded, what)
        });
        let invariants = self.invariants.iter().map(|it| Allowable::Invariants.caveat(it));
        off.chain(clauses).chain(invariants).chain(watchdog).collect()
    }
}
