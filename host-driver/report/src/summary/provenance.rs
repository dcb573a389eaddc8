//! Which sources a verdict is about, and what reached it.

use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use hyperstep_image::sources::{Role, Sources};
use hyperstep_support::tool;
use serde::{Deserialize, Serialize};

/// All that an assessor needs to repeat a run, a search or a proof.
#[derive(Clone, Serialize, Deserialize)]
pub struct Provenance {
    /// When the command ended, in RFC 3339 and UTC.
    pub date: String,
    /// The commit that the project's folder is at, if it is in a Git repository.
    pub git: Option<Git>,
    /// The inputs, the tools and the crates.
    #[serde(flatten)]
    pub sources: Sources,
}

/// The state of a project's Git repository.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Git {
    /// The hash of `HEAD`.
    pub commit: String,
    /// Whether the verdict is about just what was committed: no tracked file differs from the
    /// commit, each source in the repository is tracked, and the inputs are those on the disk.
    pub is_clean: bool,
}

impl Provenance {
    /// That of a command which has no sources to speak of, such as one that was refused.
    pub fn unknown() -> Self {
        let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        Self { date, git: None, sources: Sources::default() }
    }

    /// That of a verdict on these sources, of the project at `root`.
    pub fn of(sources: Sources, root: &Path) -> Self {
        Self { git: Git::of(&sources, root), sources, ..Self::unknown() }
    }
}

impl Git {
    /// `None` without Git or a commit, or if the sources are not at `root`.
    fn of(sources: &Sources, root: &Path) -> Option<Self> {
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(["--no-optional-locks", "--literal-pathspecs", "-C"]).arg(root);
            Some(tool::run(git.args(arguments), "asking Git").ok()?.stdout)
        };
        let is_current = sources.changed(root)?.is_empty();
        let answer = git(&["rev-parse", "--show-toplevel", "HEAD"])?;
        let (top, commit) = answer.trim_end().rsplit_once('\n')?;

        // Reports and other products are often untracked, and do not make a tree dirty.
        let written = sources.inputs.iter().filter(|it| it.role != Role::Binary);
        let is_inside =
            |file: &&str| root.join(file).canonicalize().is_ok_and(|it| it.starts_with(top));
        let is_untracked = |flags: &[&str], is_source: bool| {
            let files = written.clone().filter(|it| (it.role >= Role::Model) == is_source);
            let files = Vec::from_iter(files.map(|it| &*it.file).filter(is_inside));
            let question = [&["ls-files", "--others"], flags, &["--"], &files].concat();
            !files.is_empty() && git(&question).is_none_or(|found| !found.is_empty())
        };
        let changes = git(&["status", "--porcelain", "--untracked-files=no"]);
        let is_clean = is_current
            && changes.is_some_and(|changes| changes.is_empty())
            && !is_untracked(&[], true)
            // A build may make a system description, which is then ignored.
            && !is_untracked(&["--exclude-standard"], false);
        Some(Self { commit: commit.to_owned(), is_clean })
    }
}
