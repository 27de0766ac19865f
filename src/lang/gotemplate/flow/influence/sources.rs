//! The parts of the data that a value or the outcome of a test depends on.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::text::Span;
use crate::value::Path;

/// A part of the data that something depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// Where the first step of the path is written. `None` if the template does not name it, as in
    /// `toJson .`.
    pub named_at: Option<Span>,
    pub path: Path,
    /// Whether all of its content matters. Otherwise only its presence, truth or keys do.
    pub is_whole: bool,
}

/// How sure the analysis is that a source matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Possible,
    Certain,
}

/// A set of sources.
#[derive(Clone, Default, PartialEq)]
pub struct Sources {
    members: BTreeMap<Rc<Source>, Confidence>,
    /// Whether the known data or a placeholder went into the value. A test of the value may then
    /// have a fixed outcome that the analysis cannot find.
    pub is_doubtful: bool,
}

impl Sources {
    pub fn of(source: Source) -> Sources {
        Sources {
            members: BTreeMap::from([(Rc::new(source), Confidence::Certain)]),
            is_doubtful: false,
        }
    }

    /// An empty set that makes a test doubtful.
    pub fn doubtful() -> Sources {
        Sources {
            is_doubtful: true,
            ..Sources::default()
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Source, Confidence)> {
        self.members
            .iter()
            .map(|(source, confidence)| (&**source, *confidence))
    }

    pub fn add(&mut self, other: &Sources) {
        self.add_at_most(other, Confidence::Certain);
    }

    /// Adds other sources, with no higher confidence than `limit`.
    pub fn add_at_most(&mut self, other: &Sources, limit: Confidence) {
        self.is_doubtful |= other.is_doubtful;
        for (source, &confidence) in &other.members {
            let confidence = confidence.min(limit);
            let highest = self.members.entry(source.clone()).or_insert(confidence);
            *highest = confidence.max(*highest);
        }
    }

    /// Returns the same sources as only possible ones.
    pub fn weakened(&self) -> Sources {
        let mut weakened = Sources::default();
        weakened.add_at_most(self, Confidence::Possible);
        weakened
    }

    /// Returns the sources of one part of a value that has these sources. If there are several, it
    /// is not known which of them went into that part.
    pub fn of_one_part(&self) -> Sources {
        let contents = self.members.keys().filter(|source| source.is_whole);
        if contents.count() > 1 {
            self.weakened()
        } else {
            self.clone()
        }
    }

    /// Returns the highest confidence for what a test with these sources selects.
    pub fn confidence_in_branches(&self) -> Confidence {
        if self.is_doubtful {
            Confidence::Possible
        } else {
            Confidence::Certain
        }
    }
}

/// The outcome of a test.
#[derive(Clone)]
pub enum Test {
    Decided(bool),
    /// The outcome depends on these sources.
    Open(Rc<Sources>),
}

impl Test {
    pub const TRUE: Test = Test::Decided(true);
    pub const FALSE: Test = Test::Decided(false);

    pub fn open(sources: Sources) -> Test {
        Test::Open(Rc::new(sources))
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Test::Decided(true))
    }

    pub fn is_false(&self) -> bool {
        matches!(self, Test::Decided(false))
    }

    pub fn sources(&self) -> Sources {
        match self {
            Test::Decided(_) => Sources::default(),
            Test::Open(sources) => Sources::clone(sources),
        }
    }

    /// Returns the test that is `then` where this one holds, and `otherwise` where it does not.
    pub fn select(&self, then: &Test, otherwise: &Test) -> Test {
        match (self, then, otherwise) {
            (Test::Decided(true), ..) => then.clone(),
            (Test::Decided(false), ..) => otherwise.clone(),
            (_, Test::Decided(left), Test::Decided(right)) if left == right => then.clone(),
            (Test::Open(own), ..) => {
                let mut sources = Sources::clone(own);
                sources.add_at_most(&then.sources(), own.confidence_in_branches());
                sources.add_at_most(&otherwise.sources(), own.confidence_in_branches());
                Test::open(sources)
            }
        }
    }

    pub fn negated(&self) -> Test {
        self.select(&Test::FALSE, &Test::TRUE)
    }

    pub fn and(&self, other: &Test) -> Test {
        self.select(other, &Test::FALSE)
    }

    pub fn or(&self, other: &Test) -> Test {
        self.select(&Test::TRUE, other)
    }
}
