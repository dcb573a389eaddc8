//! A model's files, read and parsed.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use hyperstep_text::suggest;

use crate::error::{Error, Errors, Fault};
use crate::limits::{MAX_ARRAY_LENGTH, MAX_FILE_BYTES};
use crate::names::Names;
use crate::source::Source;
use crate::sysml::{self, Id, Tree};
use crate::{System, check};

/// What a model leaves to its code generator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Bytes in a `Base_Types::String`, its NUL included.
    pub string_length: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { string_length: 101 }
    }
}

/// The parsed files of a model.
#[derive(Debug)]
pub struct Model {
    pub(crate) sources: Vec<Source>,
    pub(crate) tree: Tree,
    pub(crate) names: Names,
    pub(crate) options: Options,
}

impl Model {
    /// Reads and parses files.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, and as [`Model::parse`].
    pub fn load(files: &[PathBuf], options: &Options) -> Result<Self, Errors> {
        let mut sources = Vec::new();
        let mut errors = Vec::new();
        for path in files {
            match read(path) {
                Ok(text) => sources.push((path.clone(), text)),
                Err(error) => errors.push(error),
            }
        }
        match Self::parse(sources, options) {
            Ok(model) if errors.is_empty() => return Ok(model),
            Ok(_) => {}
            Err(more) => errors.extend(more.into_vec()),
        }
        Err(Errors::new(errors))
    }

    /// Parses files that are already in memory.
    ///
    /// # Errors
    ///
    /// On any SysML syntax error, even outside every root: past one, there is no telling what
    /// belongs to what. Errors inside GUMBO blocks wait for [`Model::instantiate`].
    pub fn parse(sources: Vec<(PathBuf, String)>, options: &Options) -> Result<Self, Errors> {
        if !(1..=MAX_ARRAY_LENGTH).contains(&options.string_length) {
            let message = format!("a string cannot be {} bytes long", options.string_length);
            let help = format!("choose a length from 1 to {MAX_ARRAY_LENGTH}");
            return Err(Error::unplaced(message, help).into());
        }
        let refusals: Vec<_> =
            sources.iter().filter_map(|(path, text)| admit(path, text.len()).err()).collect();
        if !refusals.is_empty() {
            return Err(Errors::new(refusals));
        }
        let sources: Vec<_> =
            sources.into_iter().map(|(path, text)| Source::new(path, text)).collect();
        let tree =
            sysml::parse(&sources).map_err(|faults| Errors::from_faults(faults, &sources))?;
        let names = Names::new(&tree);
        Ok(Self { sources, tree, names, options: options.clone() })
    }

    /// The systems that have a `Processor` part of their own, as [`Model::instantiate`] takes them.
    /// A name is qualified by its packages only if another root shares it.
    pub fn roots(&self) -> Vec<String> {
        let roots = check::roots(self);
        let mut uses = HashMap::<_, usize>::new();
        for &root in &roots {
            *uses.entry(self.tree[root].name()).or_default() += 1;
        }
        let spell = |&root: &Id| match self.tree[root].name() {
            name if uses[name] == 1 => name.to_owned(),
            _ => self.tree.qualified(root, "::"),
        };
        roots.iter().map(spell).collect()
    }

    /// Whether a root has this name, plain or qualified.
    pub fn has_root(&self, name: &str) -> bool {
        !self.roots_named(name).is_empty()
    }

    fn roots_named(&self, name: &str) -> Vec<Id> {
        let is_named =
            |&id: &Id| self.tree[id].name() == name || self.tree.qualified(id, "::") == name;
        check::roots(self).into_iter().filter(is_named).collect()
    }

    /// Checks the root system with this name, plain or qualified, and all that it uses.
    ///
    /// # Errors
    ///
    /// If there is no one such root, or with everything that is wrong under it.
    pub fn instantiate(&self, root: &str) -> Result<System, Errors> {
        let faults = match self.roots_named(root)[..] {
            [] => return Err(self.no_such_root(root).into()),
            [id] => match check::instantiate(self, id) {
                Ok(system) => return Ok(system),
                Err(faults) => faults,
            },
            [first, second, ..] => {
                let qualified = self.tree.qualified(second, "::");
                let fault = Fault::new(
                    self.tree[second].name_span(),
                    format!("more than one root system is named `{root}`"),
                    format!("qualify the name, as in `{qualified}`, or rename one of them"),
                );
                vec![fault.and(self.tree[first].name_span(), "the other one")]
            }
        };
        Err(Errors::from_faults(faults, &self.sources))
    }

    fn no_such_root(&self, root: &str) -> Error {
        let roots = self.roots();
        let otherwise = if roots.is_empty() {
            "a root is a `System` with a `Processor` part of its own, and the model has none".into()
        } else {
            format!("the roots are `{}`", roots.join("`, `"))
        };
        let help = suggest(root, roots.iter().map(String::as_str), &otherwise);
        Error::unplaced(format!("the model has no root system `{root}`"), help)
    }
}

fn read(path: &Path) -> Result<String, Error> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| {
            Error::unplaced(
                format!("cannot read {name}: {cause}"),
                "check the path and its permissions",
            )
        })?;
    admit(path, bytes.len())?;
    String::from_utf8(bytes).map_err(|cause| {
        Error::unplaced(format!("{name} is not UTF-8: {cause}"), "save the file as UTF-8")
    })
}

fn admit(path: &Path, bytes: usize) -> Result<(), Error> {
    let name = path.display();
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("aadl")) {
        let message = format!("{name} is AADL, which is not supported");
        return Err(Error::unplaced(message, "give the SysML v2 form of the model"));
    }
    if bytes > MAX_FILE_BYTES {
        let message = format!("{name} is too large: the limit is {MAX_FILE_BYTES} bytes");
        return Err(Error::unplaced(message, "split it into several files"));
    }
    Ok(())
}
