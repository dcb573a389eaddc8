//! Reads plain assignments and calls from a Python file, and runs nothing.
//!
//! The parser is Ruff's. This module decides which names have a value that is beyond doubt.

use std::collections::HashMap;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Comprehension, Expr, ExprAttribute, ExprCall, Stmt};
use ruff_python_parser::{Mode, lexer, parse_module};
use ruff_text_size::Ranged;

/// How many names may stand for one another before a value is given up on.
const MAX_ALIASES: usize = 16;
/// Bounds the memory of the syntax tree.
const MAX_TOKENS: usize = 1_000_000;
/// With [`MAX_INDENTS`], bounds the depth of the syntax tree.
const MAX_TOKENS_IN_STATEMENT: usize = 10_000;
/// Python's own limit.
const MAX_INDENTS: usize = 100;
/// Walking and dropping a syntax tree are recursive. This is enough for the deepest one.
const STACK_BYTES: usize = 64 << 20;

/// Why a file cannot be read as Python.
#[derive(Debug)]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

/// One statement, without those in its blocks.
pub struct Statement<'a> {
    pub line: usize,
    /// Whether it runs exactly once: nothing but a `def` is around it.
    pub is_certain: bool,
    /// The names that it gives a value in any way, such as `a += 1`, `a, b = c` or `for a in b`.
    pub targets: Vec<&'a str>,
    /// Every `object.member` in it.
    pub members: Vec<&'a ExprAttribute>,
    syntax: &'a Stmt,
}

pub struct Script<'a> {
    pub statements: Vec<Statement<'a>>,
    text: &'a str,
    /// For each name that is assigned, its only value, if it has only one.
    values: HashMap<&'a str, Option<&'a Expr>>,
}

/// Parses a file's text, and lends the script to `read`.
pub fn with_script<T>(text: &str, read: impl FnOnce(&Script) -> T) -> Result<T, SyntaxError> {
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    if let Some(message) = broken_limit(text) {
        // The lexer gives no positions, so look for the first line by which a limit is broken.
        let line = 1 + line_ends.partition_point(|&end| broken_limit(&text[..end]).is_none());
        return Err(SyntaxError { line, message });
    }
    stacker::grow(STACK_BYTES, || {
        let module = parse_module(text).map_err(|error| SyntaxError {
            line: line_of(&error.location, &line_ends),
            message: format!("this is not valid Python: {}", error.error),
        })?;
        let mut collector = Collector {
            line_ends: &line_ends,
            statements: Vec::new(),
            current: 0,
            is_certain: true,
        };
        collector.visit_body(module.suite());
        Ok(read(&Script::new(text, collector.statements)))
    })
}

fn line_of(syntax: &impl Ranged, line_ends: &[usize]) -> usize {
    1 + line_ends.partition_point(|&end| end < syntax.start().to_usize())
}

/// The first limit that a text breaks. The parser has none, and would use up the memory.
fn broken_limit(text: &str) -> Option<String> {
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut in_statement, mut indents) = (0, 0_usize);
    for _ in 0..=MAX_TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return None,
            TokenKind::Newline => in_statement = 0,
            TokenKind::Indent => indents += 1,
            TokenKind::Dedent => indents = indents.saturating_sub(1),
            TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => in_statement += 1,
        }
        if indents > MAX_INDENTS {
            return Some(format!("blocks are nested more than {MAX_INDENTS} deep"));
        }
        if in_statement > MAX_TOKENS_IN_STATEMENT {
            let limit = MAX_TOKENS_IN_STATEMENT;
            return Some(format!(
                "a statement has more than {limit} tokens, or an unclosed bracket"
            ));
        }
    }
    Some(format!("the file has more than {MAX_TOKENS} tokens"))
}

/// Lists the statements of a syntax tree, in the order of the text.
struct Collector<'a> {
    line_ends: &'a [usize],
    statements: Vec<Statement<'a>>,
    /// The index of the innermost statement that is being visited.
    current: usize,
    /// Whether a statement that starts here is certain to run.
    is_certain: bool,
}

impl<'a> Visitor<'a> for Collector<'a> {
    fn visit_stmt(&mut self, syntax: &'a Stmt) {
        let (outer, is_certain) = (self.current, self.is_certain);
        let (line, targets, members) = (line_of(syntax, self.line_ends), Vec::new(), Vec::new());
        self.current = self.statements.len();
        self.statements.push(Statement { line, is_certain, targets, members, syntax });
        self.is_certain &= matches!(syntax, Stmt::FunctionDef(function) if !function.is_async);
        visitor::walk_stmt(self, syntax);
        (self.current, self.is_certain) = (outer, is_certain);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let statement = &mut self.statements[self.current];
        match expression {
            Expr::Name(name) if name.ctx.is_store() => statement.targets.push(name.id.as_str()),
            Expr::Attribute(member) => statement.members.push(member),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    /// Leaves out the comprehension's variable, which has a scope of its own.
    fn visit_comprehension(&mut self, comprehension: &'a Comprehension) {
        self.visit_expr(&comprehension.iter);
        comprehension.ifs.iter().for_each(|condition| self.visit_expr(condition));
    }
}

impl<'a> Script<'a> {
    fn new(text: &'a str, statements: Vec<Statement<'a>>) -> Self {
        let mut values = HashMap::<&str, Option<&Expr>>::new();
        for statement in &statements {
            for &name in &statement.targets {
                let value = statement.plain_assignment().filter(|it| it.0 == name).map(|it| it.1);
                let written = |value: Option<&Expr>| value.map(|it| &text[it.range()]);
                let is_only = values.get(name).is_none_or(|&old| written(old) == written(value));
                values.insert(name, value.filter(|_| is_only));
            }
        }
        Self { statements, text, values }
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// The value of a name, unless that is in any doubt.
    pub fn definition(&self, name: &str) -> Option<&'a Expr> {
        *self.values.get(name)?
    }

    /// What an expression stands for: itself, unless it is a name with one value.
    pub fn value(&self, expression: &'a Expr) -> &'a Expr {
        let next = |expression: &&Expr| self.definition(name(expression)?);
        std::iter::successors(Some(expression), next).take(MAX_ALIASES).last().unwrap_or(expression)
    }

    /// The plain string that an expression stands for.
    pub fn string(&self, expression: &'a Expr) -> Option<&'a str> {
        Some(self.value(expression).as_string_literal_expr()?.value.to_str())
    }

    /// The plain number that an expression stands for.
    pub fn number(&self, expression: &'a Expr) -> Option<u64> {
        self.value(expression).as_number_literal_expr()?.value.as_int()?.as_u64()
    }

    /// A part of the script as it is written.
    pub fn source(&self, syntax: &impl Ranged) -> &'a str {
        &self.text[syntax.range()]
    }
}

impl<'a> Statement<'a> {
    /// The name and the value of an unconditional `name = value`.
    pub fn plain_assignment(&self) -> Option<(&'a str, &'a Expr)> {
        let assignment = self.syntax.as_assign_stmt().filter(|_| self.is_certain)?;
        let [target] = &assignment.targets[..] else { return None };
        Some((name(target)?, &assignment.value))
    }

    /// The call, if it is a call and nothing more.
    pub fn call(&self) -> Option<Call<'a>> {
        Call::of(&self.syntax.as_expr_stmt()?.value)
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a>(pub &'a ExprCall);

impl<'a> Call<'a> {
    pub fn of(expression: &'a Expr) -> Option<Self> {
        expression.as_call_expr().map(Self)
    }

    /// Whether it calls this, plain or as a member of something.
    pub fn is_of(self, function: &str) -> bool {
        match &*self.0.func {
            Expr::Attribute(member) => member.attr.as_str() == function,
            other => name(other) == Some(function),
        }
    }

    /// The argument with this keyword.
    pub fn named(self, name: &str) -> Option<&'a Expr> {
        self.0.arguments.find_keyword(name).map(|keyword| &keyword.value)
    }

    /// The first argument, if it has no keyword.
    pub fn first(self) -> Option<&'a Expr> {
        self.0.arguments.find_positional(0)
    }

    /// The argument with this keyword, or else the one at this position.
    pub fn argument(self, name: &str, position: usize) -> Option<&'a Expr> {
        self.0.arguments.find_argument_value(name, position)
    }

    /// Whether it has a `*list` or a `**table`, which may hold any argument.
    pub fn is_open(self) -> bool {
        let arguments = &self.0.arguments;
        arguments.args.iter().any(Expr::is_starred_expr)
            || arguments.keywords.iter().any(|keyword| keyword.arg.is_none())
    }
}

/// The name that an expression is, if it is only a name.
pub fn name(expression: &Expr) -> Option<&str> {
    Some(expression.as_name_expr()?.id.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number that `n` stands for.
    fn n(text: &str) -> Option<u64> {
        with_script(text, |script| script.number(script.definition("n")?)).unwrap()
    }

    #[track_caller]
    fn refused(text: &str, line: usize, words: &str) {
        let error = with_script(text, |_| ()).unwrap_err();
        assert!(error.line == line && error.message.contains(words), "{error:?}");
    }

    #[test]
    fn statements_have_their_lines_and_no_comments() {
        let text =
            "\u{feff}a = f(1, # one\r\n  '#)')\n\"\"\"\nb = 'é'\n\"\"\"\nc = \\\n 2; n = c\n";
        let check = |script: &Script| {
            assert_eq!(Vec::from_iter(script.statements.iter().map(|it| it.line)), [1, 3, 6, 7]);
            let call = Call::of(script.definition("a").unwrap()).unwrap();
            assert_eq!(script.string(call.argument("second", 1).unwrap()), Some("#)"));
            assert!(!script.assigns("b"));
        };
        with_script(text, check).unwrap();
        assert_eq!(n(text), Some(2));
    }

    #[test]
    fn a_name_with_a_doubtful_value_has_none() {
        for more in [
            "n = 2",
            "n += 1",
            "n: int = 1",
            "m = n = 1",
            "m, n = f()",
            "if x: n = 1",
            "for i in x:\n n = 1",
            "class C:\n def f():\n  n = 1",
            "for n in x: pass",
            "with x as n: pass",
            "m = (n := 2)",
            "if x: pass\nelif n := 2: pass",
        ] {
            assert_eq!(n(&format!("n = 1\n{more}")), None, "{more}");
            assert_eq!(n(&format!("{more}\nn = 1")), None, "{more}");
        }
        for more in
            ["n = 1", "n == 2", "f(n=2)", "m.n = 2", "def f(n=2):\n  n = 1", "[n for n in x]"]
        {
            assert_eq!(n(&format!("n = 1\n{more}")), Some(1), "{more}");
        }
    }

    #[test]
    fn only_a_whole_number_that_fits_is_a_number() {
        assert_eq!(n("n = (0x1_0)"), Some(16));
        for value in ["-1", "1.0", "'1'", "True", "1 + 1", "0x1_0000_0000_0000_0000", "m\nm = n"] {
            assert_eq!(n(&format!("n = {value}")), None, "{value}");
        }
    }

    #[test]
    fn broken_text_is_refused_at_its_line() {
        for text in ["a = 'x", "a = \"\\é", "a = ((", "a = ))\nb", "\\", "=", "  a = 1", "print 1"]
        {
            refused(&format!("'''\n'''\n{text}"), 3, "not valid Python");
        }
    }

    #[test]
    fn the_deepest_statement_is_read_and_a_deeper_one_is_refused() {
        for (before, after, tokens) in [
            ("-", "", 1),
            ("(", ")", 2),
            ("[", "]", 2),
            ("f(", ")", 3),
            ("lambda:", "", 2),
            ("1 if 1 else ", "", 4),
            ("2**", "", 2),
            ("", "+1", 2),
            ("", ".b", 2),
            ("", "()", 2),
        ] {
            let text =
                |depth| format!("n = 1\nm = {}a{}\n", before.repeat(depth), after.repeat(depth));
            assert_eq!(
                n(&text((MAX_TOKENS_IN_STATEMENT - 3) / tokens)),
                Some(1),
                "{before}{after}"
            );
            refused(&text(100_000), 2, "a statement has more than");
        }
        let unclosed = "(".repeat(MAX_TOKENS_IN_STATEMENT - 3);
        refused(&unclosed, 1, "not valid Python");
    }

    #[test]
    fn deep_blocks_and_a_huge_file_are_refused() {
        let blocks = |depth: usize| {
            let heads = (0..depth).map(|indent| format!("{}def f():\n", " ".repeat(indent)));
            format!("{}{}n = 1\n", String::from_iter(heads), " ".repeat(depth))
        };
        assert_eq!(n(&blocks(MAX_INDENTS)), Some(1));
        refused(&blocks(1000), MAX_INDENTS + 2, "blocks are nested");
        let error = with_script(&"a\n".repeat(MAX_TOKENS), |_| ()).unwrap_err();
        assert!(error.message.contains("the file has more than"), "{error:?}");
    }
}
