//! Terms, with the precedence that C gives its operators.

use hyperstep_term::{Bitwise, Role, Sort, Term, UNBOUNDED};

use super::lexer::{self, Kind};
use super::parser::{Parser, Result};
use super::{Known, Meaning, Subject, bind};
use crate::types::{NAMES, SIZE, Scalar, Type};

/// The binary operators by precedence, the loosest first.
const LEVELS: [&[&str]; 12] = [
    &["<=>"],
    &["==>"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["::", "++"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const COMPARISON: usize = 7;

impl Parser<'_> {
    pub fn formula(&mut self) -> Result<Term> {
        self.nested(|this| {
            let test = this.binary(0)?;
            if !this.eat("?") {
                return Ok(test);
            }
            let (test, then) = (this.sorted(test, Sort::Bool)?, this.formula()?);
            this.expect(":")?;
            let otherwise = this.formula()?;
            let [then, otherwise] = this.alike(then, otherwise)?;
            Ok(test.choose(then, otherwise))
        })
    }

    fn alike(&mut self, left: Term, right: Term) -> Result<[Term; 2]> {
        let order = [Sort::List, Sort::Array, Sort::Int, Sort::Bool];
        let sort =
            order.into_iter().find(|&it| it == left.sort() || it == right.sort()).expect("all are");
        Ok([self.sorted(left, sort)?, self.sorted(right, sort)?])
    }

    fn binary(&mut self, level: usize) -> Result<Term> {
        let Some(signs) = LEVELS.get(level) else { return self.nested(Self::unary) };
        let (mut left, mut count) = (self.binary(level + 1)?, 0);
        while let Some(&sign) = signs.iter().find(|sign| self.eat(sign)) {
            count += 1;
            if level == COMPARISON && count > 1 {
                return Err(format!("`{sign}` follows another comparison: join them with `&&`"));
            }
            let is_to_the_right = matches!(sign, "==>" | "::" | "++");
            let right = self.nested(|this| this.binary(level + usize::from(!is_to_the_right)))?;
            left = self.combine(left, sign, right)?;
        }
        Ok(left)
    }

    fn combine(&mut self, left: Term, sign: &str, right: Term) -> Result<Term> {
        let sorts = match sign {
            "==" | "!=" => self.alike(left, right)?.map(Term::sort),
            "<=>" | "==>" | "||" | "&&" => [Sort::Bool; 2],
            "::" => [Sort::Int, Sort::List],
            "++" => [Sort::List; 2],
            _ => [Sort::Int; 2],
        };
        let (a, b) = (self.sorted(left, sorts[0])?, self.sorted(right, sorts[1])?);
        Ok(match sign {
            _ if a.sort() == Sort::Array => {
                return Err("arrays are compared with `forall`".to_owned());
            }
            "==" | "<=>" => a.equals(b),
            "!=" => !a.equals(b),
            "==>" => a.implies(b),
            "||" => a | b,
            "&&" => a & b,
            "<" => a.lt(b),
            "<=" => a.le(b),
            ">" => b.lt(a),
            ">=" => b.le(a),
            "::" => a.cons(b),
            "++" => Term::call("APPEND", vec![a, b], Sort::List),
            "&" => a.bitwise(Bitwise::And, b, SIZE.range()),
            "|" => a.bitwise(Bitwise::Or, b, SIZE.range()),
            "^" => a.bitwise(Bitwise::Xor, b, SIZE.range()),
            "<<" | ">>" if b.as_int().is_some_and(|count| !(0..64).contains(&count)) => {
                return Err(format!("the count of `{sign}` must be from 0 to 63"));
            }
            "<<" | ">>" => {
                let shifted =
                    b.by_power(
                        64,
                        |power| if sign == "<<" { a * power } else { a.floor_div(power) },
                    );
                // With any other count it is some function of its operands, and no more is known.
                let [outer, left, right] = ["shifted", "value", "count"]
                    .map(|name| Term::symbol(name, Role::Anonymous, Sort::Array, UNBOUNDED));
                b.within((0, 63)).choose(shifted, outer.select(left.select(a) + right.select(b)))
            }
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a.quotient(b),
            _ => a.remainder(b),
        })
    }

    fn unary(&mut self) -> Result<Term> {
        for (sign, sort) in [("-", Sort::Int), ("!", Sort::Bool)] {
            if self.eat(sign) {
                let operand = self.nested(Self::unary)?;
                return self
                    .sorted(operand, sort)
                    .map(|it| if sort == Sort::Int { -it } else { !it });
            }
        }
        let start = self.position;
        let Ok(word) = self.word() else { return self.atom() };
        Ok(match word {
            "forall" | "exists" => {
                let (variables, body) = (self.binders(".")?, self.formula()?);
                let body = self.sorted(body, Sort::Bool)?;
                if word == "forall" { body.for_all(variables) } else { body.exists(variables) }
            }
            "HD" => self.atom_of(Sort::List)?.head(),
            "TL" => self.atom_of(Sort::List)?.tail(),
            "DIV" => self.atom_of(Sort::Int)?.floor_div(self.atom_of(Sort::Int)?),
            "MOD" => self.atom_of(Sort::Int)?.modulo(self.atom_of(Sort::Int)?),
            "sizeof" => {
                let ty = self.ty()?;
                let layout = self.program.records().layout(&ty);
                Term::int(layout.map_err(|what| format!("{what} has no size here"))?.size as i128)
            }
            "field_addr" => self.field_address()?,
            _ if let Some(function) = self.logic.function(word) => {
                let arguments = self.arguments(&function.parameters)?;
                match function.is_recursive {
                    true => Term::call(function.name, arguments, function.body.sort()),
                    false => function.body.substitute(&bind(&function.parameters, &arguments)),
                }
            }
            _ if let Some((name, parameters)) = self.own.clone().filter(|it| it.0 == word) => {
                // The name is the first token, and so stands for the sort of the result.
                let call = Term::call(name, self.arguments(&parameters)?, self.sort_at(0));
                self.is_recursive = true;
                self.guessed.insert(call, 0);
                call
            }
            _ => {
                self.position = start;
                self.atom()?
            }
        })
    }

    fn field_address(&mut self) -> Result<Term> {
        let (address, ty, field) = (self.atom_of(Sort::Int)?, self.ty()?, self.word()?);
        let records = self.program.records();
        let Type::Struct(record) = ty else {
            return Err("`field_addr` needs a struct's type".to_owned());
        };
        let names = Vec::from_iter(records.members(record).iter().map(|it| format!("F{}", it.0)));
        match names.iter().position(|name| name == field) {
            Some(index) => Ok(records.member(address, record, index)),
            None => Err(format!("the struct has no `{field}`, only: {}", names.join(", "))),
        }
    }

    fn ty(&mut self) -> Result<Type> {
        let word = self.word()?;
        let name = word.strip_prefix('T').unwrap_or_default();
        let built_in = NAMES.iter().find(|it| it.0 == name).map(|it| Type::Number(it.1));
        let ty = built_in.or_else(|| self.program.ty(name));
        ty.ok_or(format!("`{word}` is no type. A type is `T` and a name, such as `Tint` or `Tptr`"))
    }

    pub fn scalar(&mut self) -> Result<Scalar> {
        self.ty()?
            .scalar()
            .ok_or("a cell holds a scalar: name each member with `field_addr`".to_owned())
    }

    pub fn atom(&mut self) -> Result<Term> {
        let Some(token) =
            self.peek().filter(|it| it.kind != Kind::Sign || matches!(it.text, "(" | "["))
        else {
            return self.unexpected("a term");
        };
        self.position += 1;
        let mut term = match token.text {
            "(" if self.eat_null() => Term::int(0),
            "(" => self.formula().and_then(|inner| self.expect(")").map(|()| inner))?,
            "[" => self.list()?,
            "true" | "false" => Term::bool(token.text == "true"),
            "NULL" => Term::int(0),
            text if token.kind == Kind::Number => {
                Term::int(lexer::number(text).ok_or(format!("cannot read the number {text}"))?)
            }
            name => self.name(name)?,
        };
        while self.peek().is_some_and(|it| it.is_joined) && self.eat("[") {
            let (array, index) = (self.sorted(term, Sort::Array)?, self.formula()?);
            term = array.select(self.sorted(index, Sort::Int)?);
            self.expect("]")?;
        }
        Ok(term)
    }

    /// The rest of what the preprocessor makes of `NULL`.
    fn eat_null(&mut self) -> bool {
        let start = self.position;
        let is_null = ["(", "void", "*", ")", "0", ")"].iter().all(|text| self.eat(text));
        self.position = if is_null { self.position } else { start };
        is_null
    }

    fn list(&mut self) -> Result<Term> {
        let mut elements = Vec::new();
        while !self.eat("]") {
            if !elements.is_empty() && !self.eat(";") {
                self.expect(",")?;
            }
            let element = self.formula()?;
            elements.push(self.sorted(element, Sort::Int)?);
        }
        Ok(elements.into_iter().rfold(Term::nil(), |tail, head| head.cons(tail)))
    }

    fn name(&mut self, name: &str) -> Result<Term> {
        if let Some(&bound) = self.scope.iter().rfind(|it| it.name() == name) {
            return Ok(bound);
        } else if self.logic.function(name).is_some() {
            return Err(format!("`{name}` and its arguments need parentheses here"));
        }
        let (text, meaning) = match self.program.meaning(name)? {
            Known::Term(term) => return Ok(term),
            Known::Address(variable) => (name.to_owned(), Meaning::Address(variable)),
            Known::Value(subject, ty) => self.scalar_of(name, subject, ty)?,
        };
        if self.names.iter().all(|it| it.1 != meaning) {
            self.names.push((Term::variable(&text, Sort::Int), meaning));
        }
        Ok(self.names.iter().find(|it| it.1 == meaning).expect("it was added").0)
    }

    /// Follows `.member` down to a scalar.
    fn scalar_of(
        &mut self,
        name: &str,
        subject: Subject,
        mut ty: Type,
    ) -> Result<(String, Meaning)> {
        let (records, mut text, mut leaf) = (self.program.records(), name.to_owned(), 0);
        records
            .layout(&ty)
            .map_err(|what| format!("`{name}` is of {what}, which is not supported"))?;
        while let Type::Struct(record) = ty {
            self.expect(".")?;
            let (member, members) = (self.word()?, records.members(record));
            let index = members
                .iter()
                .position(|it| it.0 == member)
                .ok_or(format!("`{text}` has no `{member}`"))?;
            leaf += members[..index]
                .iter()
                .flat_map(|it| records.layout(&it.1))
                .map(|it| it.scalars)
                .sum::<usize>();
            (text, ty) = (format!("{text}.{member}"), members[index].1.clone());
        }
        match ty.scalar() {
            Some(_) => Ok((text, Meaning::Value(subject, leaf))),
            None => Err(format!("`{text}` is an array: describe it with `array_at`")),
        }
    }
}
