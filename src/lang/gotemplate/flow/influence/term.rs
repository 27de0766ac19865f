//! A value of the template, as far as the known data determines it.

use std::rc::Rc;

use super::sources::{Source, Sources, Test};
use crate::lang::gotemplate::Type;
use crate::text::Span;
use crate::value::{Path, Step, Text, Value};

/// How many constants in a list count as much as one part that is not known.
const CONSTANTS_PER_SIZE: usize = 8;

/// A partly known value. It is cheap to clone.
#[derive(Clone)]
pub struct Term {
    shape: Rc<Shape>,
    /// Roughly the number of its unknown parts, which bounds the work of walking it.
    pub size: usize,
}

/// What is known about a [`Term`].
pub enum Shape {
    Constant(Constant),
    Data(DataPart),
    /// A list that the template built.
    List(Vec<Rc<Entry>>),
    /// A map that the template built. Maps can be modified, so their content is in the state.
    Map(MapId),
    Choice(Choice),
    Computed(Computed),
}

pub type MapId = usize;

/// A known string, number or boolean. Null stands for a missing value.
#[derive(Clone)]
pub struct Constant {
    pub value: Value,
    pub kind: Type,
    /// The known data that it was computed from.
    pub sources: Sources,
}

/// A part of the data whose value is not known. It may be absent.
#[derive(Clone)]
pub struct DataPart {
    pub path: Path,
    /// Where the first step of the path is written.
    pub named_at: Option<Span>,
    pub kind: Type,
    pub truth: Option<bool>,
    /// See [`Facts::is_distinctive`](super::data::Facts).
    pub is_distinctive: bool,
}

/// One of two values, depending on a test that cannot be decided.
pub struct Choice {
    pub test: Rc<Sources>,
    pub then: Term,
    pub otherwise: Term,
}

/// A value of which little more than its sources is known.
#[derive(Clone, PartialEq)]
pub struct Computed {
    pub kind: Type,
    pub truth: Option<bool>,
    pub sources: Sources,
}

/// An item of a list or a value of a map, which may be there only for some data.
pub struct Entry {
    pub value: Term,
    pub presence: Test,
}

/// An evaluated operand.
pub struct Argument {
    pub value: Term,
    pub span: Span,
}

impl Entry {
    pub fn new(value: Term, presence: Test) -> Rc<Entry> {
        Rc::new(Entry { value, presence })
    }

    pub fn present(value: Term) -> Rc<Entry> {
        Entry::new(value, Test::TRUE)
    }

    pub fn absent() -> Rc<Entry> {
        Entry::new(Term::missing(), Test::FALSE)
    }

    /// Returns the entry that is `then` where `test` holds, and `otherwise` where it does not.
    pub fn choose(test: &Test, then: &Rc<Entry>, otherwise: &Rc<Entry>) -> Rc<Entry> {
        if Rc::ptr_eq(then, otherwise) {
            return then.clone();
        }

        let value = if then.presence.is_false() {
            otherwise.value.clone()
        } else if otherwise.presence.is_false() {
            then.value.clone()
        } else {
            Term::choose(test, then.value.clone(), otherwise.value.clone())
        };
        Entry::new(value, test.select(&then.presence, &otherwise.presence))
    }

    /// Returns its value where it is present, and `fallback` elsewhere.
    pub fn value_or(&self, fallback: Term) -> Term {
        Term::choose(&self.presence, self.value.clone(), fallback)
    }

    /// Returns the same entry, but present only where `test` holds too.
    pub fn only_if(&self, test: &Test) -> Rc<Entry> {
        Entry::new(self.value.clone(), self.presence.and(test))
    }
}

impl DataPart {
    /// Returns itself as the source of a test, or with `is_whole` as that of a result.
    pub fn sources(&self, is_whole: bool) -> Sources {
        let mut sources = Sources::of(Source {
            named_at: self.named_at,
            path: self.path.clone(),
            is_whole,
        });
        sources.is_doubtful = self.is_distinctive;
        sources
    }
}

impl Term {
    pub fn new(shape: Shape) -> Term {
        let size = match &shape {
            Shape::Constant(_) => 0,
            Shape::Data(_) | Shape::Map(_) | Shape::Computed(_) => 1,
            Shape::Choice(choice) => 1 + choice.then.size + choice.otherwise.size,
            Shape::List(items) => {
                let size_of =
                    |item: &Rc<Entry>| item.value.size + usize::from(!item.presence.is_true());
                1 + items.len() / CONSTANTS_PER_SIZE + items.iter().map(size_of).sum::<usize>()
            }
        };
        Term {
            shape: Rc::new(shape),
            size,
        }
    }

    pub fn constant(value: Value, sources: Sources) -> Term {
        let kind = match value {
            Value::Bool(_) => Type::Bool,
            Value::Int(_) => Type::Int,
            Value::Float(_) => Type::Float,
            Value::Str(_) => Type::String,
            Value::Null | Value::List(_) | Value::Map(_) => Type::Any,
        };
        Term::new(Shape::Constant(Constant {
            value,
            kind,
            sources,
        }))
    }

    pub fn literal(value: Value) -> Term {
        Term::constant(value, Sources::default())
    }

    pub fn missing() -> Term {
        Term::literal(Value::Null)
    }

    pub fn boolean(test: &Test) -> Term {
        let then = Term::literal(Value::Bool(true));
        Term::choose(test, then, Term::literal(Value::Bool(false)))
    }

    pub fn computed(kind: Type, sources: Sources) -> Term {
        Term::new(Shape::Computed(Computed {
            kind,
            truth: None,
            sources,
        }))
    }

    pub fn list(mut items: Vec<Rc<Entry>>) -> Term {
        items.retain(|item| !item.presence.is_false());
        Term::new(Shape::List(items))
    }

    /// Returns the value that is `then` where `test` holds, and `otherwise` where it does not.
    pub fn choose(test: &Test, then: Term, otherwise: Term) -> Term {
        let sources = match test {
            Test::Decided(true) => return then,
            Test::Decided(false) => return otherwise,
            Test::Open(sources) => sources.clone(),
        };
        if then.is_same(&otherwise) {
            return then;
        }
        if let Some(then_items) = then.as_list()
            && let Some(other_items) = otherwise.as_list()
        {
            return choose_list(test, then_items, other_items);
        }

        Term::new(Shape::Choice(Choice {
            test: sources,
            then,
            otherwise,
        }))
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn as_constant(&self) -> Option<&Value> {
        match self.shape() {
            Shape::Constant(constant) => Some(&constant.value),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&Text> {
        match self.as_constant()? {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Rc<Entry>]> {
        match self.shape() {
            Shape::List(items) => Some(items),
            _ => None,
        }
    }

    /// Returns the items of a list, if the position of each is known.
    pub fn as_fixed_list(&self) -> Option<&[Rc<Entry>]> {
        let items = self.as_list()?;
        let is_fixed = items.iter().all(|item| item.presence.is_true());
        is_fixed.then_some(items)
    }

    pub fn is_missing(&self) -> bool {
        self.as_constant().is_some_and(Value::is_null)
    }

    /// Returns its type, or `Type::Any` if that can vary.
    pub fn kind(&self) -> Type {
        match self.shape() {
            Shape::Constant(constant) => constant.kind,
            Shape::Data(part) => part.kind,
            Shape::List(_) => Type::List,
            Shape::Map(_) => Type::Map,
            Shape::Computed(computed) => computed.kind,
            Shape::Choice(choice) => {
                let kind = choice.then.kind();
                if kind == choice.otherwise.kind() {
                    kind
                } else {
                    Type::Any
                }
            }
        }
    }

    pub fn may_be_map(&self) -> bool {
        self.as_constant().is_none() && matches!(self.kind(), Type::Map | Type::Any)
    }

    /// Whether two terms have the same value for all data.
    pub fn is_same(&self, other: &Term) -> bool {
        match (self.shape(), other.shape()) {
            _ if Rc::ptr_eq(&self.shape, &other.shape) => true,
            (Shape::Constant(left), Shape::Constant(right)) => {
                left.kind == right.kind && left.value == right.value
            }
            // A step that stands for any item may select a different one each time.
            (Shape::Data(left), Shape::Data(right)) => {
                left.path == right.path
                    && left.truth == right.truth
                    && !left.path.contains(&Step::Any)
            }
            (Shape::Map(left), Shape::Map(right)) => left == right,
            _ => false,
        }
    }

    /// Returns what the term is where a test of it has had this outcome.
    pub fn assuming(&self, truth: bool) -> Term {
        let is_boolean = self.kind() == Type::Bool;
        match self.shape() {
            // A boolean in the data that is not true may be absent, so only a true one is known.
            Shape::Data(_) if is_boolean && truth => Term::literal(Value::Bool(true)),
            Shape::Computed(_) if is_boolean => Term::literal(Value::Bool(truth)),
            Shape::Data(part) => Term::new(Shape::Data(DataPart {
                truth: Some(truth),
                ..part.clone()
            })),
            // The truth of a map can change when it is modified, and that of a string cannot.
            Shape::Computed(computed) if computed.kind == Type::String => {
                Term::new(Shape::Computed(Computed {
                    truth: Some(truth),
                    ..computed.clone()
                }))
            }
            Shape::Choice(choice) if choice.then.known_truth() == Some(!truth) => {
                choice.otherwise.assuming(truth)
            }
            Shape::Choice(choice) if choice.otherwise.known_truth() == Some(!truth) => {
                choice.then.assuming(truth)
            }
            Shape::Choice(choice) => Term::choose(
                &Test::Open(choice.test.clone()),
                choice.then.assuming(truth),
                choice.otherwise.assuming(truth),
            ),
            _ => self.clone(),
        }
    }

    /// Returns the truth of a value that cannot be modified, if it is known.
    fn known_truth(&self) -> Option<bool> {
        match self.shape() {
            Shape::Constant(constant) => Some(constant.value.is_truthy()),
            Shape::Data(part) if !self.may_be_map() => part.truth,
            Shape::Computed(computed) => computed.truth,
            _ => None,
        }
    }
}

/// Joins two lists into one. A list that grows under many tests then needs no tree of choices.
fn choose_list(test: &Test, then: &[Rc<Entry>], otherwise: &[Rc<Entry>]) -> Term {
    let is_shared = |(left, right): &(&Rc<Entry>, &Rc<Entry>)| {
        let are_present = left.presence.is_true() && right.presence.is_true();
        Rc::ptr_eq(left, right) || (are_present && left.value.is_same(&right.value))
    };
    let shared_count = then.iter().zip(otherwise).take_while(is_shared).count();

    let mut items = then[..shared_count].to_vec();
    for item in &then[shared_count..] {
        items.push(item.only_if(test));
    }
    for item in &otherwise[shared_count..] {
        items.push(item.only_if(&test.negated()));
    }
    Term::list(items)
}
