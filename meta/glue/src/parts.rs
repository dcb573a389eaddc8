//! Splits a clause into the parts that coverage counts separately, so that a part which the tests
//! always reach cannot hide one that they never do.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hyperstep_model::{BinaryOp, Expr, ExprKind, FunctionId, System, Variable};
use hyperstep_observers::outcome::Outcome;

/// What a Boolean expression is used for, which decides how it is split.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It must hold. Each of its implications is a part.
    Guarantee,
    /// As a guarantee, and each side of an `or` in it is a part too.
    Assumption,
    /// It is in an antecedent or an assumption, and must have this value. Each side of a choice is
    /// a part: of an `or` that must be true, or of an `and` that must be false.
    Condition(bool),
}

/// One part of a clause.
#[derive(Clone, PartialEq)]
pub enum Part {
    /// It is exercised when its antecedents are true.
    Demand,
    /// All the parts past the most that are told apart.
    Rest,
    /// One side of a choice. It is exercised when it alone makes the choice.
    Side {
        /// The function whose body has it, unless the clause itself has.
        function: Option<FunctionId>,
        span: Range<usize>,
    },
}

/// The outermost form of an expression in a role, as far as its parts depend on it.
pub enum Form<'e> {
    /// It is not split.
    Plain,
    /// It is split as this other expression is, in that role.
    Like(&'e Expr, Role),
    /// An antecedent, which is a condition that must be true, and a consequence.
    Implication(&'e Expr, &'e Expr),
    /// Two operands, which must both meet their roles.
    Both([(&'e Expr, Role); 2]),
    /// Two operands, of which one must meet its role.
    Either([(&'e Expr, Role); 2]),
    /// An `if`, with its test and two branches. The branch that is taken must meet the role.
    Branches(&'e Expr, [&'e Expr; 2]),
    /// A quantifier whose body must meet the role for every value.
    Each(&'e Expr),
    /// A quantifier whose body must meet the role for some value.
    Some(&'e Expr),
    /// A call of a function with this body, and these arguments.
    Call(FunctionId, &'e Expr, &'e [Expr]),
}

/// Splits expressions. It remembers each function's parts, since calls can nest exponentially.
pub struct Splitter<'s> {
    system: &'s System,
    known: BTreeMap<(FunctionId, Role), Vec<Part>>,
    conditions: BTreeMap<(FunctionId, Role), BTreeSet<(usize, Role)>>,
}

impl<'s> Splitter<'s> {
    pub fn new(system: &'s System) -> Self {
        Self { system, known: BTreeMap::new(), conditions: BTreeMap::new() }
    }

    pub fn form<'e>(&mut self, expr: &'e Expr, role: Role) -> Form<'e>
    where
        's: 'e,
    {
        use BinaryOp::{And, EagerImplies, Equal, Implies, NotEqual, Or};
        if role == Role::Assumption && self.parts(expr, Role::Guarantee).is_empty() {
            return Form::Like(expr, Role::Condition(true));
        }
        match (&expr.kind, role) {
            (ExprKind::Call(id, arguments), _) => {
                let body = self.system[*id].body.as_ref();
                body.map_or(Form::Plain, |body| Form::Call(*id, body, arguments))
            }
            (ExprKind::Not(inner), Role::Condition(value)) => {
                Form::Like(inner, Role::Condition(!value))
            }
            // `MustSend` is spelled out as an `and`, whose sides are not in the text.
            (ExprKind::Binary(_, left, _), Role::Condition(_)) if left.span == expr.span => {
                Form::Plain
            }
            (ExprKind::Binary(op @ (And | Or | Implies), left, right), Role::Condition(value)) => {
                let operands =
                    [(&**left, Role::Condition(value != (*op == Implies))), (right, role)];
                if (*op == And) == value { Form::Both(operands) } else { Form::Either(operands) }
            }
            (ExprKind::Binary(op @ (Equal | NotEqual), left, right), Role::Condition(value)) => {
                let like = |other, constant: bool| {
                    Form::Like(other, Role::Condition(constant == (value == (*op == Equal))))
                };
                match (&left.kind, &right.kind) {
                    (&ExprKind::Bool(constant), _) => like(right, constant),
                    (_, &ExprKind::Bool(constant)) => like(left, constant),
                    _ => Form::Plain,
                }
            }
            (ExprKind::If(test, then, otherwise), Role::Condition(_)) => {
                Form::Branches(test, [then, otherwise])
            }
            (ExprKind::Quantified(it), Role::Condition(value)) => {
                if it.universal == value {
                    Form::Each(&it.body)
                } else {
                    Form::Some(&it.body)
                }
            }
            (_, Role::Condition(_)) => Form::Plain,
            (ExprKind::Binary(Implies | EagerImplies, left, right), _) => {
                Form::Implication(left, right)
            }
            (ExprKind::Binary(And, left, right), _) => Form::Both([(left, role), (right, role)]),
            (ExprKind::Quantified(it), _) if it.universal => Form::Each(&it.body),
            _ => Form::Plain,
        }
    }

    /// The parts of an expression, from the left. It has none if nothing in it can be vacuous, and
    /// it has no choice.
    pub fn parts(&mut self, expr: &Expr, role: Role) -> Vec<Part> {
        let mut parts = match self.form(expr, role) {
            Form::Plain => Vec::new(),
            Form::Like(inner, role) => self.parts(inner, role),
            Form::Each(body) | Form::Some(body) => self.parts(body, role),
            Form::Call(id, body, arguments) => {
                let mut parts = self.of_function(id, body, role);
                for (index, role) in self.conditions(id, body, role) {
                    parts.extend(self.parts(&arguments[index], role));
                }
                parts
            }
            Form::Branches(_, branches) => branches.map(|it| self.parts(it, role)).concat(),
            Form::Either(sides) => sides.map(|(side, role)| self.of_side(side, role)).concat(),
            Form::Both(sides) => {
                let sides = sides.map(|(side, role)| self.parts(side, role));
                match matches!(role, Role::Condition(_)) || sides.iter().all(Vec::is_empty) {
                    true => sides.concat(),
                    false => sides.map(or_one).concat(),
                }
            }
            Form::Implication(antecedent, consequence) => {
                let sides = self.parts(antecedent, Role::Condition(true));
                match or_one(self.parts(consequence, role)) {
                    // A side is exercised only with the consequence, so one part would add nothing.
                    rest if rest.len() == 1 && !sides.is_empty() => sides,
                    rest => [sides, rest].concat(),
                }
            }
        };
        let most = Outcome::MAX_PARTS as usize;
        if parts.len() > most {
            parts.truncate(most - 1);
            parts.push(Part::Rest);
        }
        parts
    }

    /// The parameters that a function uses as conditions, each by its index and with its role. The
    /// sides of an argument for one are parts of the call.
    pub fn conditions(
        &mut self,
        id: FunctionId,
        body: &Expr,
        role: Role,
    ) -> BTreeSet<(usize, Role)> {
        if !self.conditions.contains_key(&(id, role)) {
            let mut found = BTreeSet::new();
            self.find_conditions(body, role, &mut found);
            self.conditions.insert((id, role), found);
        }
        self.conditions[&(id, role)].clone()
    }

    fn find_conditions(&mut self, expr: &Expr, role: Role, found: &mut BTreeSet<(usize, Role)>) {
        let inner = match (self.form(expr, role), &expr.kind) {
            (_, &ExprKind::Read(Variable::Parameter(index)))
                if matches!(role, Role::Condition(_)) =>
            {
                found.insert((index, role));
                return;
            }
            (Form::Plain, _) => Vec::new(),
            (Form::Like(inner, role), _) => vec![(inner, role)],
            (Form::Each(body) | Form::Some(body), _) => vec![(body, role)],
            (Form::Both(sides) | Form::Either(sides), _) => sides.into(),
            (Form::Branches(_, branches), _) => branches.map(|it| (it, role)).into(),
            (Form::Implication(left, right), _) => {
                vec![(left, Role::Condition(true)), (right, role)]
            }
            (Form::Call(id, body, arguments), _) => {
                let used = self.conditions(id, body, role).into_iter();
                used.map(|(index, role)| (&arguments[index], role)).collect()
            }
        };
        inner.into_iter().for_each(|(expr, role)| self.find_conditions(expr, role, found));
    }

    /// The parts of one side of a choice: its own, or else the side as a whole.
    fn of_side(&mut self, side: &Expr, role: Role) -> Vec<Part> {
        let own = self.parts(side, role);
        if own.is_empty() {
            vec![Part::Side { function: None, span: side.span.clone() }]
        } else {
            own
        }
    }

    /// The parts of a function's own body.
    pub fn of_function(&mut self, id: FunctionId, body: &Expr, role: Role) -> Vec<Part> {
        if let Some(parts) = self.known.get(&(id, role)) {
            return parts.clone();
        }
        let mut parts = self.parts(body, role);
        for part in &mut parts {
            if let Part::Side { function, .. } = part {
                function.get_or_insert(id);
            }
        }
        self.known.insert((id, role), parts.clone());
        parts
    }
}

/// A demand that is not split counts as one part.
pub fn or_one(parts: Vec<Part>) -> Vec<Part> {
    if parts.is_empty() { vec![Part::Demand] } else { parts }
}
