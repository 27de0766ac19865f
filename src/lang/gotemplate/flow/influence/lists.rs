//! Sprig's functions for lists, on lists that the template has built.

use std::rc::Rc;

use super::functions::plain_name;
use super::interpreter::Interpreter;
use super::sources::Test;
use super::term::{Entry, Term};
use crate::lang::gotemplate::Function;
use crate::value::Value;

impl Interpreter<'_> {
    /// Returns `None` if the function has no model, or if the items of its list are not known.
    pub fn apply_to_list(&mut self, function: &Function, values: &[Term]) -> Option<Term> {
        let lists = values.iter().filter_map(Term::as_list);
        self.charge(lists.map(<[_]>::len).sum());
        if self.has_given_up() {
            return None;
        }

        let present = |value: &Term| Entry::present(value.clone());
        let items = match (plain_name(function.name).as_ref(), values) {
            ("list" | "tuple", _) => values.iter().map(present).collect(),
            ("append" | "push", [list, item]) => [list.as_list()?, &[present(item)]].concat(),
            ("prepend", [list, item]) => [&[present(item)], list.as_list()?].concat(),
            ("concat", _) => {
                let lists: Option<Vec<_>> = values.iter().map(Term::as_list).collect();
                lists?.concat()
            }
            ("reverse", [list]) => list.as_list()?.iter().rev().cloned().collect(),
            ("rest", [list]) => list.as_fixed_list()?.split_first()?.1.to_vec(),
            ("initial", [list]) => list.as_fixed_list()?.split_last()?.1.to_vec(),
            ("slice", [list, bounds @ ..]) => slice(list.as_fixed_list()?, bounds)?.to_vec(),
            ("compact", [list]) => self.compact(list.as_list()?),
            ("without", [list, unwanted @ ..]) => self.without(list.as_list()?, unwanted),
            ("first", [list]) => return Some(self.last_present(list.as_list()?.iter().rev())),
            ("last", [list]) => return Some(self.last_present(list.as_list()?.iter())),
            ("has", [wanted, list]) => return Some(self.has(wanted, list.as_list()?)),
            _ => return None,
        };
        Some(Term::list(items))
    }

    fn compact(&mut self, items: &[Rc<Entry>]) -> Vec<Rc<Entry>> {
        let mut kept = Vec::new();
        for item in items {
            let presence = item.presence.and(&self.test(&item.value));
            kept.push(Entry::new(item.value.assuming(true), presence));
        }
        kept
    }

    fn without(&mut self, items: &[Rc<Entry>], unwanted: &[Term]) -> Vec<Rc<Entry>> {
        let mut kept = Vec::new();
        for item in items {
            let mut is_unwanted = Test::FALSE;
            for value in unwanted {
                if self.has_given_up() {
                    return kept;
                }
                is_unwanted = is_unwanted.or(&self.deep_equal(&item.value, value));
            }
            kept.push(item.only_if(&is_unwanted.negated()));
        }
        kept
    }

    fn has(&mut self, wanted: &Term, items: &[Rc<Entry>]) -> Term {
        self.for_each_case(wanted, &|this, wanted| {
            let mut is_found = Test::FALSE;
            for item in items {
                let is_equal = this.deep_equal(&item.value, wanted);
                is_found = is_found.or(&item.presence.and(&is_equal));
            }
            Term::boolean(&is_found)
        })
    }

    /// Compares two values as sprig's list functions do, for which the types must be equal too.
    fn deep_equal(&mut self, left: &Term, right: &Term) -> Test {
        self.charge(1);
        if left.as_constant().is_some() && right.as_constant().is_some() {
            return Test::Decided(left.is_same(right));
        }
        if let Test::Decided(left_truth) = self.test(left)
            && let Test::Decided(right_truth) = self.test(right)
            && left_truth != right_truth
        {
            return Test::FALSE;
        }

        let mut sources = self.sources_of(left);
        sources.add(&self.sources_of(right));
        Test::open(sources)
    }

    fn last_present<'e>(&mut self, items: impl Iterator<Item = &'e Rc<Entry>>) -> Term {
        let mut result = Term::missing();
        for item in items {
            result = self.limit_size(item.value_or(result));
        }
        result
    }
}

/// Returns the items between known bounds, unless there are none.
fn slice<'a>(items: &'a [Rc<Entry>], bounds: &[Term]) -> Option<&'a [Rc<Entry>]> {
    let bound = |position: usize, absent: usize| match bounds.get(position) {
        None => Some(absent),
        Some(term) => match term.as_constant()? {
            Value::Int(number) => usize::try_from(*number).ok(),
            _ => None,
        },
    };
    let part = items.get(bound(0, 0)?..bound(1, items.len())?)?;
    (!part.is_empty()).then_some(part)
}
