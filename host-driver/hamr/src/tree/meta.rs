//! The description of an MCS tree: its `meta.py`.

use hyperstep_support::Inputs;
use miette::{Result, bail, miette};
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::description::{DEFAULT_STACK_BYTES, Region};
use super::python::{self, Call, Script, Statement, SyntaxError};
use super::{Description, Map, Place, ProtectionDomain, Timeslice};

/// Fills in a description from its file, if that is there.
pub fn read(description: &mut Description, inputs: &Inputs) -> Result<()> {
    let file = description.file.clone();
    if !file.exists() {
        return Ok(());
    }
    let fill_in = |script: &Script| {
        let mut reader = Reader { script, description };
        // A channel that is really made counts over the variable that names its number.
        for step in [Reader::declaration, Reader::channel, Reader::mapping] {
            for statement in &script.statements {
                step(&mut reader, statement, Place::new(&file, statement.line));
            }
        }
        description.schedule = Some((file.clone(), timeslices(script)));
    };
    python::with_script(&inputs.read_text(&file)?, fill_in)
        .map_err(|SyntaxError { line, message }| miette!("{}:{line}: {message}", file.display()))
}

/// Each step gives `None` for a statement that is not of its kind.
struct Reader<'a> {
    script: &'a Script<'a>,
    description: &'a mut Description,
}

impl<'a> Reader<'a> {
    /// The call that made what an expression stands for.
    fn made(&self, expression: &'a Expr, class: &str) -> Option<Call<'a>> {
        Call::of(self.script.value(expression)).filter(|call| call.is_of(class))
    }

    /// The name of a protection domain. HAMR gives its variable the same one.
    fn domain_name(&self, expression: &'a Expr) -> Option<&'a str> {
        match self.made(expression, "ProtectionDomain") {
            Some(call) => self.script.string(call.argument("name", 0)?),
            None => python::name(expression).filter(|name| !self.script.assigns(name)),
        }
    }

    /// The name and the size of a region. Older versions of sdfgen take no system before them.
    fn region(&self, expression: &'a Expr) -> Option<(&'a str, Option<u64>)> {
        let call = self.made(expression, "MemoryRegion")?;
        let name_at = |at| Some((at, self.script.string(call.argument("name", at)?)?));
        let (at, name) = name_at(1).or_else(|| name_at(0))?;
        Some((name, call.argument("size", at + 1).and_then(|size| self.script.number(size))))
    }

    fn declaration(&mut self, statement: &Statement<'a>, place: Place) -> Option<()> {
        let (variable, value) = statement.plain_assignment()?;
        if let Some(thread) =
            variable.strip_prefix("channel_").and_then(|it| it.strip_suffix("_MON"))
        {
            let number = self.script.number(self.script.definition(variable)?)?.try_into().ok()?;
            self.description.numbers.insert(thread.to_owned(), (number, place));
        } else if let Some((name, bytes)) = self.region(value) {
            self.description.regions.insert(name.to_owned(), Region { place, bytes });
        } else {
            let call = self.made(value, "ProtectionDomain")?;
            let image = call.argument("program_image", 1).and_then(|it| self.script.string(it));
            let stack_bytes = match call.named("stack_size") {
                Some(size) => self.script.number(size),
                None => (!call.is_open()).then_some(DEFAULT_STACK_BYTES),
            };
            let image = image.map(str::to_owned);
            let domain = ProtectionDomain { image, stack_bytes, ..ProtectionDomain::at(place) };
            self.description.domains.insert(self.domain_name(value)?.to_owned(), domain);
        }
        Some(())
    }

    /// Reads the channel on which the scheduler wakes a thread's monitor.
    fn channel(&mut self, statement: &Statement<'a>, place: Place) -> Option<()> {
        let added = statement.call().filter(|call| call.is_of("add_channel"))?;
        let call = self.made(added.first()?, "Channel")?;
        let end = |name, at| self.domain_name(call.argument(name, at)?);
        let (monitor, id) = match (end("a", 0)?, end("b", 1)?) {
            ("scheduler", monitor) => (monitor, "a_id"),
            (monitor, "scheduler") => (monitor, "b_id"),
            _ => return None,
        };
        let number = self.script.number(call.named(id)?)?.try_into().ok()?;
        self.description.numbers.insert(monitor.strip_suffix("_MON")?.to_owned(), (number, place));
        Some(())
    }

    fn mapping(&mut self, statement: &Statement<'a>, place: Place) -> Option<()> {
        let mut uses = statement.members.iter().filter(|it| it.attr.starts_with("add_map"));
        let member = uses.next()?;
        let is_called = statement.call().is_some_and(|call| call.0.func.range() == member.range);
        if !is_called || uses.next().is_some() {
            self.description.unread.push(place);
            return Some(());
        }
        let receiver = &*member.value;
        if self.made(receiver, "VirtualMachine").is_some() {
            return None;
        }
        let map = self.map(statement, &place);
        let domains = &self.description.domains;
        // In a block, a name that nothing assigns is a loop's variable.
        let is_known = |name: &&str| statement.is_certain || domains.contains_key(*name);
        let Some(name) = self.domain_name(receiver).filter(is_known) else {
            self.description.unread.push(place);
            return Some(());
        };
        let domain = self.description.domains.entry(name.to_owned());
        let domain = domain.or_insert_with(|| ProtectionDomain::at(place.clone()));
        match map {
            Some(map) => domain.maps.push(map),
            None => domain.unread.push(place),
        }
        Some(())
    }

    fn map(&self, statement: &Statement<'a>, place: &Place) -> Option<Map> {
        let added =
            statement.call().filter(|call| statement.is_certain && call.is_of("add_map"))?;
        let call = self.made(added.first()?, "Map").filter(|call| !call.is_open())?;
        let variable = match call.named("setvar_vaddr") {
            Some(name) => Some(self.script.string(name)?.to_owned()),
            None => None,
        };
        Some(Map {
            place: place.clone(),
            region: self.region(call.argument("mr", 0)?)?.0.to_owned(),
            address: call.argument("vaddr", 1).and_then(|address| self.script.number(address)),
            is_writable: self.script.string(call.argument("perms", 2)?)?.contains('w'),
            variable,
        })
    }
}

/// Reads the last `user_schedule = schedule(...)`.
fn timeslices(script: &Script) -> Result<Vec<Timeslice>> {
    let assigns_it = |it: &&Statement| it.targets.contains(&"user_schedule");
    let Some(last) = script.statements.iter().rfind(assigns_it) else {
        bail!("it has no `user_schedule = schedule(...)`");
    };
    let call = last.plain_assignment().filter(|&(name, _)| name == "user_schedule");
    let call = call.and_then(|(_, value)| Call::of(value));
    let Some(Call(call)) = call.filter(|call| python::name(&call.0.func) == Some("schedule"))
    else {
        let line = last.line;
        bail!(
            "its last `user_schedule`, on line {line}, is not a plain, unconditional `schedule(...)`"
        );
    };
    let timeslice = |entry| {
        let tuple = script.value(entry).as_tuple_expr()?;
        let field = |at: usize| script.number(tuple.elts.get(at)?);
        Some(Timeslice { number: field(0)?.try_into().ok()?, nanos: field(1)? })
    };
    let wrong = |entry: &str| {
        miette!("`{entry}` is not a (channel, nanoseconds) of plain numbers or their names")
    };
    if let Some(keyword) = call.arguments.keywords.first() {
        return Err(wrong(script.source(keyword)));
    }
    let entries = call.arguments.args.iter();
    entries.map(|entry| timeslice(entry).ok_or_else(|| wrong(script.source(entry)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each slot's channel and nanoseconds.
    fn from_python(text: &str) -> Result<Vec<(u32, u64)>> {
        let slots = python::with_script(text, timeslices).unwrap()?;
        Ok(slots.iter().map(|slot| (slot.number, slot.nanos)).collect())
    }

    #[test]
    fn python_is_read_through_its_names_and_without_its_comments() {
        let text = "def f():\n  channel_a = 3\r\n  pad = (0, 1_000, False)\n  a = (channel_a, 50, True) # a\n  \
                    user_schedule = schedule(\n pad,\n # a,\n (2, 7), a,\n)\n";
        assert_eq!(from_python(text).unwrap(), [(0, 1000), (2, 7), (3, 50)]);
    }

    #[test]
    fn python_that_computes_its_schedule_is_refused() {
        for call in ["*slots", "(2, 5 * 10, True)", "unknown", "**slots", "last=(2, 1)"] {
            let error = from_python(&format!("user_schedule = schedule({call})")).unwrap_err();
            assert!(error.to_string().contains(call), "{error}");
        }
    }

    #[test]
    fn the_last_schedule_counts_unless_it_is_conditional() {
        let text = "user_schedule = schedule((2, 1))\nuser_schedule = schedule((3, 1))\n";
        assert_eq!(from_python(text).unwrap(), [(3, 1)]);
        for more in [
            "if x:\n  user_schedule = schedule((4, 1))",
            "user_schedule = other()",
            "user_schedule += (a,)",
            "user_schedule: tuple = a",
            "if x: user_schedule = a",
            "for user_schedule in a: pass",
            "other = schedule(user_schedule := (4, 1))",
        ] {
            assert!(from_python(&format!("{text}{more}")).is_err(), "{more}");
        }
    }

    #[test]
    fn a_string_is_no_code_and_a_doubtful_value_is_refused() {
        let line = |channel| format!("user_schedule = schedule(({channel}, 1))\n");
        let text = format!("{}\"\"\"\n{}\"\"\"", line("2"), line("3"));
        assert_eq!(from_python(&text).unwrap(), [(2, 1)]);
        assert!(from_python(&format!("if x:\n {}else:\n {}", line("2"), line("3"))).is_err());
        assert!(from_python(&format!("c = 3\nc = 4\n{}", line("c"))).is_err());
    }
}
