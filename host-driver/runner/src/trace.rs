//! Turns the addresses of a fault into a function and a line.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use addr2line::Loader;
use hyperstep_image::{DebugFiles, Image, Label};
use hyperstep_protocol::{TestLine, Trace};

/// An image's debug information.
pub struct Symbols<'a> {
    image: &'a Image,
    /// Each unit's debug information, read at its first fault.
    loaders: Vec<OnceCell<Option<Loader>>>,
}

#[derive(Clone)]
struct Frame {
    function: String,
    file: String,
    line: u32,
}

impl<'a> Symbols<'a> {
    /// Reads nothing until a fault needs it.
    pub fn new(image: &'a Image) -> Self {
        let units = image.label().iter().flat_map(|label| &label.units).count();
        Self { image, loaders: (0..units).map(|_| OnceCell::new()).collect() }
    }

    /// A failure's line, with its trace replaced by the innermost place in the user's own code.
    pub fn resolve<'l>(&self, line: &'l str) -> Cow<'l, str> {
        match Trace::split(line) {
            Some((start, trace))
                if matches!(TestLine::parse(line), Some(TestLine::Fail(_) | TestLine::Info(_)))
                    && let Some(label) = self.image.label()
                    && let Some(place) = self.place(label, &trace) =>
            {
                format!("{start} in {place}").into()
            }
            _ => line.into(),
        }
    }

    fn place(&self, label: &Label, trace: &Trace) -> Option<String> {
        if let Some(Frame { function, file, line }) = self.locate(label, trace) {
            let file = Path::new(&file);
            let file =
                file.strip_prefix(&self.image.symbols.as_ref()?.root).unwrap_or(file).display();
            return Some(format!("{function} ({file}:{line})"));
        }
        // A shipped ELF may have symbols and no debug information.
        let (loader, &pc) = (self.loader(label, trace.unit)?, trace.addresses.first()?);
        let code = loader.get_section_range(b".text")?;
        let symbol = loader.find_symbol(pc).filter(|_| (code.begin..code.end).contains(&pc))?;
        Some(format!("{} (at {pc:#x})", short_name(&addr2line::demangle_auto(symbol.into(), None))))
    }

    fn locate(&self, label: &Label, trace: &Trace) -> Option<Frame> {
        let loader = self.loader(label, trace.unit)?;
        // A return address lies just past its call.
        let calls = trace
            .addresses
            .iter()
            .enumerate()
            .map(|(depth, address)| address.saturating_sub(u64::from(depth > 0)));
        // The linker leaves the lines of the functions that it discards at address 0.
        let code = loader.get_section_range(b".text")?;
        let calls = calls.filter(|address| (code.begin..code.end).contains(address));
        let mut frames = calls.flat_map(|address| frames(loader, address));
        let innermost = frames.clone().next().filter(|_| !trace.is_cut);
        let symbols = self.image.symbols.as_ref()?;
        frames.find(|frame| is_users(symbols, Path::new(&frame.file))).or(innermost)
    }

    fn loader(&self, label: &Label, unit: usize) -> Option<&Loader> {
        let load =
            || Loader::new(self.image.symbols.as_ref()?.folder.join(&label.units[unit])).ok();
        self.loaders.get(unit)?.get_or_init(load).as_ref()
    }
}

fn is_users(DebugFiles { root, cache, .. }: &DebugFiles, file: &Path) -> bool {
    let is_built = file.starts_with(root.join("target/hyperstep")) || file.starts_with(cache);
    let is_library = file
        .components()
        .any(|part| ["registry", "rustlib"].iter().any(|name| part.as_os_str() == *name));
    let is_sdk = file.ends_with("include/microkit.h")
        || file.ancestors().any(|it| it.ends_with("include/sel4") || it.ends_with("libmicrokit"));
    !is_built && !is_sdk && (file.starts_with(root) || (file.exists() && !is_library))
}

/// The functions at an address, with those that are inlined there first.
fn frames(loader: &Loader, address: u64) -> Vec<Frame> {
    let Ok(mut found) = loader.find_frames(address) else {
        return Vec::new();
    };
    std::iter::from_fn(|| found.next().ok().flatten())
        .filter_map(|frame| {
            let (function, place) = (frame.function?, frame.location?);
            Some(Frame {
                function: short_name(&function.demangle().ok()?),
                file: place.file?.to_owned(),
                line: place.line?,
            })
        })
        .collect()
}

/// A function's own name, without its modules, its closures or its generic arguments.
fn short_name(path: &str) -> String {
    let mut depth = 0;
    let outside_brackets: String = (path.chars())
        .filter(|&next| {
            depth += i32::from(next == '<');
            let is_outside = depth == 0;
            depth -= i32::from(next == '>');
            is_outside
        })
        .collect();
    let own = outside_brackets.rsplit("::").find(|part| !part.is_empty() && !part.starts_with('{'));
    own.unwrap_or(path).to_owned()
}
