//! Which sources a verdict is about, and what reached it.

use std::collections::BTreeSet;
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
    /// commit, and each input that no build has made is as the commit has it.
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
        let git = Git::of(&sources, root);
        // Only an image needs those.
        Self { git, sources: Sources { absent: Vec::new(), ..sources }, ..Self::unknown() }
    }
}

impl Git {
    /// `None` without Git or a commit, or if the sources are not at `root`.
    fn of(sources: &Sources, root: &Path) -> Option<Self> {
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(["--no-optional-locks", "-C"]).arg(root);
            Some(tool::run(git.args(arguments), "asking Git").ok()?.stdout)
        };
        let is_current = sources.changed(root)?.is_empty() && sources.incomplete.is_empty();
        let commit = git(&["rev-parse", "--verify", "HEAD"])?.trim_end().to_owned();

        // With the user's ELFs comes a description, which their build may have made too.
        let has_binaries = sources.inputs.iter().any(|it| it.role == Role::Binary);
        let written = sources.inputs.iter().filter(|it| match it.role {
            Role::Binary => false,
            Role::Settings if has_binaries && !it.file.ends_with(".toml") => {
                git(&["check-ignore", "--", &it.file]).is_none()
            }
            _ => true,
        });
        let are_committed = || {
            let real = written.map(|it| {
                root.join(&it.file).canonicalize().ok()?.into_os_string().into_string().ok()
            });
            let real = real.collect::<Option<BTreeSet<_>>>()?;
            let files = Vec::from_iter(real.iter().map(String::as_str));
            // Git's status would miss a file that is ignored, or that it was told not to look at.
            let staged = git(&[
                &["--literal-pathspecs", "ls-files", "--recurse-submodules", "-s", "--"],
                &files[..],
            ]
            .concat())?;
            let mut staged = Vec::from_iter(staged.lines().filter_map(|it| it.split(' ').nth(1)));
            let found = git(&[&["hash-object", "--"], &files[..]].concat())?;
            let mut found = Vec::from_iter(found.lines());
            staged.sort_unstable();
            found.sort_unstable();
            Some(files.is_empty() || staged == found)
        };
        // Reports and other products are often untracked, and do not make a tree dirty.
        let changes = git(&["status", "--porcelain", "--untracked-files=no"]);
        let is_clean =
            is_current && changes.is_some_and(|it| it.is_empty()) && are_committed() == Some(true);
        Some(Self { commit, is_clean })
    }
}
