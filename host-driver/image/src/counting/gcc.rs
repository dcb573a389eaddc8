//! Reads the graphs that GCC 12 and later write to `.gcno` files, and counts as `gcov` does.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hyperstep_support::files;
use miette::{Result, miette};
use object::{Object, ObjectSymbol};

use super::Sealed;
use super::bytes::Bytes;
use super::map::{Branch, Function, Line, Place, Sum};
use super::user_files::UserFiles;

const MAGIC: &[u8] = b"oncg";
const FUNCTION: u32 = 0x0100_0000;
const BLOCKS: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;
/// The first two blocks are a function's entry and exit, and have no code.
const FIRST_BLOCK: usize = 2;

/// One function.
#[derive(Default)]
struct Graph {
    name: String,
    blocks: usize,
    arcs: Vec<Arc>,
    /// Each block with the lines that it has in one of the user's files.
    lines: Vec<(usize, Vec<Place>)>,
}

struct Arc {
    from: usize,
    to: usize,
    /// Whether it has the function's next counter. The other arcs form a spanning tree.
    has_counter: bool,
    /// Whether it stands for a call that does not return.
    is_fake: bool,
}

/// The functions of a unit's C objects.
pub fn functions(
    objects: &[PathBuf],
    unit: &Sealed<'_>,
    sources: &mut UserFiles<'_>,
) -> Result<Vec<Function>> {
    // Static functions of several objects may share a name. Their counters are in the objects' order.
    let mut counters: HashMap<_, BTreeMap<_, _>> = HashMap::new();
    for symbol in unit.file.symbols() {
        if let Some(function) = symbol.name().ok().and_then(|it| it.strip_prefix("__gcov0.")) {
            counters.entry(function).or_default().insert(symbol.address(), symbol.size() / 8);
        }
    }
    let mut functions = Vec::new();
    for notes in objects.iter().map(|object| object.with_extension("gcno")) {
        let unreadable = || miette!("Hyperstep cannot read this GCC's {}", notes.display());
        for graph in graphs(&files::read(&notes)?, sources).ok_or_else(unreadable)? {
            let wanted = graph.arcs.iter().filter(|arc| arc.has_counter).count() as u64;
            let found = counters.get_mut(&*graph.name).and_then(BTreeMap::pop_first);
            let first = found.filter(|it| it.1 == wanted).and_then(|it| unit.counter_at(it.0));
            let counts = first.and_then(|first| graph.solve(first));
            let counts = counts.ok_or_else(|| miette!("GCC gave {} no counters", graph.name))?;
            functions.push(graph.function(&counts));
        }
    }
    Ok(functions)
}

fn string<'a>(bytes: &mut Bytes<'a>) -> Option<&'a OsStr> {
    let len = bytes.u32()? as usize;
    Some(OsStr::from_bytes(&bytes.take(len)?[..len.saturating_sub(1)]))
}

fn graphs(notes: &[u8], sources: &mut UserFiles<'_>) -> Option<Vec<Graph>> {
    let (mut notes, mut graphs) = (Bytes(notes.strip_prefix(MAGIC)?), Vec::<Graph>::new());
    // A version, a stamp and a checksum come before the folder, and a flag after it.
    let (_, folder, _) = (notes.take(12)?, Path::new(string(&mut notes)?), notes.u32()?);
    while !notes.0.is_empty() {
        let (tag, len) = (notes.u32()?, notes.u32()?);
        let mut record = Bytes(notes.take(len as usize)?);
        match tag {
            FUNCTION => {
                let (_checksums, name) = (record.take(12)?, string(&mut record)?);
                graphs.push(Graph { name: name.to_str()?.to_owned(), ..Graph::default() });
            }
            BLOCKS => graphs.last_mut()?.blocks = record.u32()? as usize,
            ARCS => {
                let (arcs, from) = (&mut graphs.last_mut()?.arcs, record.u32()? as usize);
                while let (Some(to), Some(flags)) = (record.u32(), record.u32()) {
                    let (has_counter, is_fake) = (flags & 1 == 0, flags & 2 != 0);
                    arcs.push(Arc { from, to: to as usize, has_counter, is_fake });
                }
            }
            LINES => {
                let (lines, block) = (&mut graphs.last_mut()?.lines, record.u32()? as usize);
                let mut file = None;
                // A zero comes before each file's name, and an empty name ends the record.
                while let Some(line) = record.u32() {
                    if line == 0 {
                        let name = Some(string(&mut record)?).filter(|name| !name.is_empty());
                        file = name.and_then(|name| sources.number(&folder.join(name)));
                        lines.push((block, Vec::new()));
                    } else {
                        lines.last_mut()?.1.extend(file.map(|file| Place { file, line }));
                    }
                }
            }
            _ => {}
        }
    }
    Some(graphs)
}

impl Graph {
    /// Each arc's count. What enters a block leaves it, which settles the tree from its leaves.
    fn solve(&self, first_counter: usize) -> Option<Vec<Sum>> {
        let mut next = first_counter..;
        let own = |arc: &Arc| arc.has_counter.then(|| next.next().map(Sum::of)).flatten();
        let mut counts = Vec::from_iter(self.arcs.iter().map(own));
        // Each block's arcs, with 1 for those that enter it and -1 for those that leave it.
        let mut ends = vec![Vec::new(); self.blocks];
        for (index, arc) in self.arcs.iter().enumerate() {
            ends.get_mut(arc.to)?.push((index, 1));
            ends.get_mut(arc.from)?.push((index, -1));
        }
        let mut blocks = Vec::from_iter(0..self.blocks);
        while let Some(block) = blocks.pop() {
            let mut open = ends[block].iter().filter(|(arc, _)| counts[*arc].is_none());
            if let (FIRST_BLOCK.., Some(&(last, side)), None) = (block, open.next(), open.next()) {
                let mut count = Sum::default();
                for &(arc, sign) in &ends[block] {
                    counts[arc].iter().for_each(|known| count.add(known, -side * sign));
                }
                counts[last] = Some(count);
                blocks.extend([self.arcs[last].from, self.arcs[last].to]);
            }
        }
        counts.into_iter().collect()
    }

    fn function(&self, counts: &[Sum]) -> Function {
        // A block *belongs* to the last of its lines, and only touches the others.
        let mut blocks: BTreeMap<Place, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for (block, places) in &self.lines {
            places.iter().for_each(|&place| blocks.entry(place).or_default().1.push(*block));
            // The last block is where all the `return`s meet. `gcov` gives it to no line.
            if let Some(&last) = places.iter().max().filter(|_| block + 1 != self.blocks) {
                blocks.entry(last).or_default().0.push(*block);
            }
        }
        let (arcs, mut function) = (|| self.arcs.iter().zip(counts), Function::default());
        for (place, (own, touching)) in blocks {
            let (mut visits, mut jumps) = (Sum::default(), Vec::new());
            for &block in if own.is_empty() { &touching } else { &own } {
                for (arc, count) in arcs().filter(|(arc, _)| arc.to == block) {
                    match own.contains(&arc.from) {
                        true => jumps.push((arc.from, arc.to, count.clone())),
                        false => visits.add(count, 1),
                    }
                }
            }
            function.lines.push(Line { place, visits: vec![visits], jumps });

            let forks = own.iter().map(|&block| {
                let ways = arcs().filter(|(arc, _)| arc.from == block && !arc.is_fake);
                BTreeMap::from_iter(ways.map(|(arc, count)| (arc.to, count)))
            });
            let ways =
                Vec::from_iter(forks.filter(|it| it.len() > 1).flat_map(|it| it.into_values()));
            function.branches.extend((1..).zip(&ways).map(|(rank, &count)| {
                let name = format!("branch {rank} of {} in {}", ways.len(), self.name);
                Branch { place, rank: (rank, 0), name, count: count.clone() }
            }));
        }
        function
    }
}
