//! Checking the forms that bind variables: folds, rewrite rules and splits.

use puzzlec_base::{Diagnostic, Span, mistake, suggest};

use super::builtins::{FOLDS, named};
use super::check::Checker;
use super::program::{Field, Loop, Op, Pattern, Rule, Share, Variable};
use super::tree::{self, Expression, Form};
use super::{Binary, NodeId, Type, Value};

impl Checker<'_> {
    pub fn variable(&mut self, kind: Type) -> Variable {
        let variables = &mut self.formulas.program.variables;
        variables.push(kind);
        Variable(variables.len() as u32 - 1)
    }

    /// Checks `body` with the loop's variable in scope.
    fn within<T>(&mut self, over: &tree::Loop, body: impl FnOnce(&mut Self) -> T) -> (Loop, T) {
        let (source, item) = match over.end {
            Some(_) => (Type::Number, Type::Number),
            None => (Type::Cycles, Type::Cycle),
        };
        let source = self.typed(&over.source, source);
        let end = over.end.as_ref().map(|(end, kept)| (self.typed(end, Type::Number), *kept));
        let variable = self.variable(item);
        let id = self.node(Op::Variable(variable), item, &over.variable);
        self.locals.push((over.variable.text().to_owned(), id));
        let filter = over.filter.as_ref().map(|filter| self.typed(filter, Type::Truth));
        let body = body(self);
        self.locals.pop();
        (Loop { variable, source, end, filter }, body)
    }

    pub fn fold(&mut self, name: &Span, body: &Expression, over: &tree::Loop, at: &Span) -> NodeId {
        let (mut over, mut id) = self.within(over, |this| this.expression(body));
        let operator = match named(&FOLDS, name) {
            Some(operator) => operator,
            None if name.text() == "count" => {
                // Whoever writes `count(c.length > 1 for c in …)` means those for which it holds.
                let [one, zero] = [1, 0].map(|number| self.constant(number.into(), at));
                id = match self.kind(id) {
                    Type::Truth => self.node(Op::If(id, one, zero), Type::Number, at),
                    _ => one,
                };
                Binary::Add
            }
            None => {
                let known = FOLDS.map(|(name, _)| name).into_iter().chain(["count"]);
                return self.fail(
                    mistake!("`{}` cannot take a `for`", name.text())
                        .label(name, "it does not join many values into one")
                        .hint(suggest(name.text(), "functions that can", known)),
                );
            }
        };
        let kind = operator.types().1;
        id = self.require(id, &[kind], &body.span);
        // As one node, a body and its filter take one look-up for each cycle.
        if let (Some(filter), Some(nothing)) = (over.filter, operator.identity()) {
            let nothing = self.constant(nothing, at);
            (id, over.filter) = (self.node(Op::If(filter, id, nothing), kind, at), None);
        }
        self.node(Op::Fold(operator, id, over), kind, at)
    }

    pub fn rewrite(&mut self, cycles: &Expression, rules: &[tree::Rule], span: &Span) -> NodeId {
        let cycles = self.typed(cycles, Type::Cycles);
        let rules = rules.iter().map(|rule| self.rule(rule)).collect();
        self.node(Op::Rewrite(cycles, rules), Type::Rewritten, span)
    }

    fn rule(&mut self, written: &tree::Rule) -> Rule {
        let (outer, span) = (self.locals.len(), &written.span);
        let mut guards = Vec::new();
        let mut pattern = |[length, twist]: &[Expression; 2]| {
            let variable = self.variable(Type::Cycle);
            let cycle = self.node(Op::Variable(variable), Type::Cycle, span);
            let [length, twist] = [(length, Field::Length), (twist, Field::Twist)].map(|(e, f)| {
                let actual = self.node(Op::Field(cycle, f), Type::Number, &e.span);
                self.pattern(e, actual, outer, &mut guards)
            });
            Pattern { variable, length, twist }
        };
        let takes = written.takes.iter().map(&mut pattern).collect();
        guards.extend(written.guard.as_ref().map(|guard| self.typed(guard, Type::Truth)));
        let both = |a, b| self.node(Op::Binary(Binary::And, a, b), Type::Truth, span);
        let guard = guards.into_iter().reduce(both);
        let mut number = |written: &Expression| self.typed(written, Type::Number);
        let makes = written.makes.iter().map(|made| made.each_ref().map(&mut number)).collect();
        let cost = written.cost.as_ref().map(number);
        let cost = cost.unwrap_or_else(|| self.constant(0.into(), span));
        self.locals.truncate(outer);
        Rule { span: span.clone(), takes, guard, makes, cost }
    }

    /// Reads the length or the twist of a cycle that a rule takes, and returns it if it is a plain
    /// number. A name that the rule has not used is bound to `actual`. One that it has, which is
    /// among the locals from `outer` on, must equal it.
    fn pattern(
        &mut self,
        written: &Expression,
        actual: NodeId,
        outer: usize,
        guards: &mut Vec<NodeId>,
    ) -> Option<u16> {
        match &written.form {
            Form::Literal(Value::Number(number))
                if let Some(Ok(plain)) = number.small().map(u16::try_from) =>
            {
                return Some(plain);
            }
            Form::Name(name) if name.text() == "_" => {}
            Form::Name(name) => match self.locals[outer..].iter().find(|l| l.0 == name.text()) {
                Some(&(_, first)) => {
                    let same = Op::Binary(Binary::Equal, first, actual);
                    guards.push(self.node(same, Type::Truth, name));
                }
                None => self.locals.push((name.text().to_owned(), actual)),
            },
            _ => {
                self.fail(
                    Diagnostic::new("a rule takes cycles by whole numbers and names")
                        .label(&written.span, "neither a length or twist, nor a name for one")
                        .hint("give it a name, and test that with `if` at the end of the rule"),
                );
            }
        }
        None
    }

    pub fn split(&mut self, shares: &[tree::Share], span: &Span) -> NodeId {
        let share = |written: &tree::Share| {
            let parts = |this: &mut Self| {
                let value = this.one_of(&written.value, &[Type::Number, Type::Truth, Type::Word]);
                (value, this.typed(&written.weight, Type::Number))
            };
            let (over, (value, weight)) = match &written.over {
                Some(over) => {
                    let (over, parts) = self.within(over, parts);
                    (Some(over), parts)
                }
                None => (None, parts(self)),
            };
            Share { value, weight, over }
        };
        let shares = shares.iter().map(share).collect();
        self.node(Op::Split(shares), Type::Split, span)
    }
}
