//! The `path` of a JSON patch.

use super::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pointer(pub Vec<Text>);

impl Pointer {
    pub fn of(path: &super::Path) -> Pointer {
        let segments = path.iter().map(|step| match step {
            super::Step::Key(key) => key.clone(),
            super::Step::Index(index) => index.to_string().into(),
            super::Step::Any => "-".into(),
        });
        Pointer(segments.collect())
    }

    pub fn parse(text: &str) -> Pointer {
        let unescaped = |segment: &str| match segment.contains('~') {
            true => segment.replace("~1", "/").replace("~0", "~").into(),
            false => segment.into(),
        };
        Pointer(text.split('/').skip(1).map(unescaped).collect())
    }

    pub fn prefix(&self, length: usize) -> Pointer {
        Pointer(self.0.iter().take(length).cloned().collect())
    }

    /// Whether it ends in a position of a list.
    pub fn is_insertion(&self) -> bool {
        self.0.last().is_some_and(|last| is_position(last))
    }

    /// Whether one can lead through the other. Positions in a list all count as the same.
    pub fn overlaps(&self, other: &Pointer) -> bool {
        self.0
            .iter()
            .zip(&other.0)
            .all(|(a, b)| a == b || (is_position(a) && is_position(b)))
    }

    /// The same with every position in a list as `-`.
    pub fn generalised(&self) -> Pointer {
        Pointer(
            self.0
                .iter()
                .map(|segment| {
                    if is_position(segment) {
                        "-".into()
                    } else {
                        segment.clone()
                    }
                })
                .collect(),
        )
    }
}

fn is_position(segment: &str) -> bool {
    segment == "-" || segment.parse::<i64>().is_ok()
}

impl std::ops::Deref for Pointer {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.0
    }
}

impl std::fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for segment in &self.0 {
            formatter.write_str("/")?;
            match segment.contains(['~', '/']) {
                true => formatter.write_str(&segment.replace('~', "~0").replace('/', "~1"))?,
                false => formatter.write_str(segment)?,
            }
        }
        Ok(())
    }
}
