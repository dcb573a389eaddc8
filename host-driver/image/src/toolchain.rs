//! The C compiler and its binary tools, and all that decides what they do.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_support::files::Revision;
use hyperstep_support::tool;
use miette::Result;

/// The variables that add folders of headers.
const SEARCH_PATHS: [&str; 2] = ["CPATH", "C_INCLUDE_PATH"];
/// Other variables that change what GCC or its tools make, but do not show in `gcc -###`.
const VARIABLES: [&str; 5] =
    ["SOURCE_DATE_EPOCH", "LD_RUN_PATH", "LD_LIBRARY_PATH", "LDEMULATION", "GNUTARGET"];
const SEARCH_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];

/// A C compiler with its binary tools.
pub struct Toolchain {
    compiler: PathBuf,
    /// The compiler's own headers.
    pub headers: PathBuf,
    /// The folders of headers that the environment, or a wrapper, adds.
    pub(crate) added_folders: Vec<PathBuf>,
    /// The hash of all that decides what the compiler does, apart from its arguments.
    identity: String,
    /// How it names its version.
    pub(crate) version: String,
    pub(crate) ld: PathBuf,
    pub(crate) objcopy: PathBuf,
}

/// A command for the compiler. `CFLAGS` and its kin are never read.
fn command(compiler: &Path) -> Command {
    let mut command = Command::new(compiler);
    // These would have GCC run other programs, or with other flags.
    command.env_remove("GCC_EXEC_PREFIX").env_remove("COMPILER_PATH");
    command
}

impl Toolchain {
    /// Asks a compiler for its tools.
    pub fn find(program: PathBuf) -> Result<Self> {
        let ask = |question: &str| -> Result<PathBuf> {
            Ok(tool::run(command(&program).arg(question), "running the C compiler")?
                .stdout
                .trim_end()
                .into())
        };
        let tool = |name: &str| {
            let found = ask(&format!("-print-prog-name={name}"))?;
            which::which(&found).map_err(|_| {
                miette::miette!("the C compiler's `{name}` is missing: install its binutils")
            })
        };
        // `-###` prints the programs and flags that GCC would run, even through a wrapper script.
        let plan = || {
            let mut driver = command(&program);
            driver.env("LC_ALL", "C");
            driver.args(["-###", "-pipe", "-c", "-x", "c", "/dev/null", "-o", "/dev/null"]);
            tool::run(&mut driver, "running the C compiler")
        };
        let ((plan, headers), (ld, objcopy)) = rayon::join(
            || rayon::join(plan, || ask("-print-file-name=include")),
            || rayon::join(|| tool("ld"), || tool("objcopy")),
        );
        let (plan, ld) = (plan?.stderr, ld?);
        let commands = plan.lines().filter(|line| line.starts_with(' '));
        let commands = Vec::from_iter(commands.filter_map(|line| shell_words::split(line).ok()));
        Ok(Self {
            compiler: program,
            headers: headers?,
            added_folders: added_folders(&commands),
            identity: identity(&plan, &commands, &ld),
            version: plan
                .lines()
                .find(|it| it.contains(" version "))
                .unwrap_or_default()
                .trim()
                .into(),
            ld,
            objcopy: objcopy?,
        })
    }

    pub(crate) fn driver(&self) -> Command {
        let mut driver = command(&self.compiler);
        // No program reads this variable. It puts the identity into the command, and so into the
        // stamp.
        driver.env("HYPERSTEP_TOOLCHAIN", &self.identity);
        driver
    }
}

fn added_folders(commands: &[Vec<String>]) -> Vec<PathBuf> {
    let pairs = commands.iter().flat_map(|words| words.windows(2));
    let flagged = pairs.filter(|pair| SEARCH_FLAGS.contains(&&*pair[0]));
    let mut folders = Vec::from_iter(flagged.map(|pair| PathBuf::from(&pair[1])));
    for list in SEARCH_PATHS.into_iter().filter_map(env::var_os).filter(|list| !list.is_empty()) {
        folders.extend(env::split_paths(&list));
    }
    folders
}

fn identity(plan: &str, commands: &[Vec<String>], ld: &Path) -> String {
    let programs = commands.iter().filter_map(|words| which::which(words.first()?).ok());
    let programs = Vec::from_iter(programs.chain([ld.to_owned()]).map(|it| Revision::of(&it)));
    let variables = Vec::from_iter(SEARCH_PATHS.iter().chain(&VARIABLES).map(env::var_os));
    blake3::hash(format!("{plan} {programs:?} {variables:?}").as_bytes()).to_string()
}
