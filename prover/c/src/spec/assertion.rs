//! Assertions: resources and facts, joined by `**` and `||`.

use hyperstep_term::{Sort, Term};

use super::parser::{Parser, Result};
use super::{Application, Assertion, Case, Claim, Logic, Names, Resource};
use crate::source::{Annotation, Refusal};

const MAX_CASES: usize = 64;

impl Logic {
    pub fn assertion(
        &self,
        annotation: &Annotation,
        names: &dyn Names,
    ) -> std::result::Result<Assertion, Refusal> {
        self.parse(annotation, names, |parser| {
            let outermost = if parser.eat("exists") { parser.binders(".")? } else { Vec::new() };
            let bound = Case { exists: outermost.clone(), ..Case::default() };
            let cases = parser.cases()?.iter().map(|case| bound.and(case)).collect();
            Ok(Assertion {
                cases,
                names: parser.names.clone(),
                outermost,
                place: annotation.place.clone(),
            })
        })
    }

    pub fn application(
        &self,
        annotation: &Annotation,
        names: &dyn Names,
    ) -> std::result::Result<Application, Refusal> {
        self.parse(annotation, names, |parser| {
            let name = parser.word()?;
            let lemma = self.lemmas.iter().position(|it| it.name == name);
            let lemma = lemma.ok_or(format!("there is no lemma `{name}`"))?;
            let (variables, mut arguments) = (&self.lemmas[lemma].variables, Vec::new());
            while let (Some(variable), Some(_)) = (variables.get(arguments.len()), parser.peek()) {
                arguments.push(parser.atom_of(variable.sort())?);
            }
            if matches!(self.lemmas[lemma].claim, Claim::Pure(_))
                && arguments.len() < variables.len()
            {
                let names = Vec::from_iter(variables.iter().map(|it| it.name())).join(" ");
                return Err(format!("`{name}` needs a value for each of `{names}`"));
            }
            Ok(Application {
                lemma,
                arguments,
                names: parser.names.clone(),
                place: annotation.place.clone(),
            })
        })
    }
}

fn limited(cases: Vec<Case>) -> Result<Vec<Case>> {
    if cases.len() > MAX_CASES {
        Err(format!("it has more than {MAX_CASES} cases"))
    } else {
        Ok(cases)
    }
}

impl Parser<'_> {
    pub fn cases(&mut self) -> Result<Vec<Case>> {
        let mut cases = self.separated()?;
        while self.eat("||") {
            cases = limited([cases, self.separated()?].concat())?;
        }
        Ok(cases)
    }

    fn separated(&mut self) -> Result<Vec<Case>> {
        let mut cases = self.nested(Self::part)?;
        while self.eat("**") {
            let more = self.nested(Self::part)?;
            cases = limited(
                cases.iter().flat_map(|case| more.iter().map(|it| case.and(it))).collect(),
            )?;
        }
        Ok(cases)
    }

    fn part(&mut self) -> Result<Vec<Case>> {
        if self.eat("(") {
            return self.cases().and_then(|cases| self.expect(")").map(|()| cases));
        }
        let Ok(word) = self.word() else { return self.unexpected("an assertion") };
        let resource = match word {
            "emp" => return Ok(vec![Case::default()]),
            "fact" => {
                let facts = self.atom_of(Sort::Bool)?.conjuncts();
                return Ok(vec![Case { facts, ..Case::default() }]);
            }
            "exists" => {
                let bound = Case { exists: self.binders(".")?, ..Case::default() };
                return Ok(self.cases()?.iter().map(|case| bound.and(case)).collect());
            }
            "data_at" | "undef_data_at" => Resource::Cell {
                address: self.atom_of(Sort::Int)?,
                scalar: self.scalar()?,
                value: self.contents(word, Sort::Int)?,
            },
            "array_at" | "undef_array_at" => Resource::Array {
                address: self.atom_of(Sort::Int)?,
                scalar: self.scalar()?,
                length: self.atom_of(Sort::Int)?,
                values: self.contents(word, Sort::Array)?,
            },
            _ if let Some(predicate) = self.logic.predicate(word) => {
                let arguments = self.arguments(&predicate.parameters)?;
                if !predicate.is_recursive {
                    return Ok(predicate.unfolded(&arguments));
                }
                Resource::Predicate(predicate.name, arguments)
            }
            _ if let Some((name, parameters)) = self.own.clone().filter(|it| it.0 == word) => {
                Resource::Predicate(name, self.arguments(&parameters)?)
            }
            _ => return Err(format!("`{word}` is no predicate. A condition goes in `fact(...)`")),
        };
        Ok(vec![Case { resources: vec![resource], ..Case::default() }])
    }

    fn contents(&mut self, word: &str, sort: Sort) -> Result<Option<Term>> {
        (!word.starts_with("undef_")).then(|| self.atom_of(sort)).transpose()
    }
}
