//! What a boot's console shows to have gone unchecked.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use hyperstep_image::Allowable;
use hyperstep_protocol::{Data, LayerUse, UncheckedClause, may_be_cut};
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind, Event};

/// A clause that the observers could not check.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unchecked {
    /// Its thread, type or property, and then the check that it is a part of.
    pub check: String,
    name: String,
    /// Its file and line.
    pub place: String,
    obstacle: Option<String>,
    /// Whether the target's line was too long, so that the fields may lack their ends.
    pub is_cut: bool,
}

impl Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { check, name, place, .. } = self;
        match &self.obstacle {
            Some(why) => write!(f, "clause {name} ({place}) of {check} is unchecked: {why}"),
            None => write!(
                f,
                "clause {name} ({place}) is unchecked until its C thread exposes its state, \
                 with `put_sv_NAME`"
            ),
        }
    }
}

/// Why `what` went unchecked, if its layer was off. `switch` is the layer's name in a test.
fn why_off(layer: LayerUse, what: &str, switch: &str) -> Option<String> {
    let why = match layer {
        LayerUse::Unused | LayerUse::Checked => return None,
        LayerUse::OffInTests => format!("every test that steps has `{switch} = off`"),
        LayerUse::OffForRun => format!("{}_CHECKS=off", switch.to_uppercase()),
    };
    Some(format!("{what} were not checked in any dispatch: {why}"))
}

#[derive(Clone, Default)]
pub struct Gaps {
    pub gumbo: LayerUse,
    pub sysverif: LayerUse,
    /// Whether the watchdog was found not to work.
    pub lacks_watchdog: bool,
    between_tests: usize,
    pub clauses: BTreeSet<Unchecked>,
    /// The name and place of each invariant that was allowed to break, and did.
    invariants: BTreeSet<(String, String)>,
}

impl Gaps {
    pub fn see(&mut self, event: &Event) {
        let Event::Data(text) = event else { return };
        match Data::parse(text) {
            Ok(Data::Unchecked(UncheckedClause { check, name, place, obstacle })) => {
                let [check, name, place] = [check, name, place].map(str::to_owned);
                let (obstacle, is_cut) = (obstacle.map(str::to_owned), may_be_cut(text));
                self.clauses.insert(Unchecked { check, name, place, obstacle, is_cut });
            }
            Ok(Data::Allowed { name, place }) => {
                _ = self.invariants.insert((name.to_owned(), place.to_owned()))
            }
            Ok(Data::Watchdog(works)) => self.lacks_watchdog |= !works,
            Ok(Data::Checks { gumbo, sysverif, between }) => {
                (self.gumbo, self.sysverif, self.between_tests) =
                    (gumbo, sysverif, between as usize);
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
            why_off(self.gumbo, "threads' contracts", "gumbo"),
            why_off(self.sysverif, "system assertions", "sysverif"),
            (self.between_tests > 0).then(|| {
                let slots = counted(self.between_tests, "slot");
                format!("with --no-reset, {slots} ran unchecked between tests")
            }),
        ];
        let off = off.into_iter().flatten().map(|what| Caveat::new(CaveatKind::ChecksOff, what));
        let clauses = BTreeSet::from_iter(self.clauses.iter().map(Unchecked::to_string));
        let clauses = clauses.into_iter().map(|it| Caveat::new(CaveatKind::UncheckedClause, it));
        let watchdog = self.lacks_watchdog.then(|| {
            let what = "the watchdog gets no tick here, so overruns and time limits went unchecked";
            Caveat::new(CaveatKind::Unguarded, what)
        });
        let invariants = self.invariants.iter().map(|(name, place)| {
            Allowable::Invariants.caveat(format_args!("the invariant {name} ({place}) was broken"))
        });
        off.chain(clauses).chain(invariants).chain(watchdog).collect()
    }
}
