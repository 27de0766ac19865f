//! Parses the template in `template.format(values)`, for the type checker and for printing.

/// A part of a template.
pub enum Piece<'a> {
    Text(&'a str),
    /// A placeholder for one value, such as `%s` or `%.2f`.
    Clause {
        verb: char,
        precision: Option<usize>,
    },
}

impl Piece<'_> {
    pub fn verb(&self) -> Option<char> {
        match self {
            Piece::Clause { verb, .. } => Some(*verb),
            Piece::Text(_) => None,
        }
    }
}

/// Splits a template into its pieces. Returns `None` if it is not valid.
pub fn parse(template: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some((text, mut clause)) = rest.split_once('%') {
        pieces.push(Piece::Text(text));

        let mut precision = None;
        if let Some(after_dot) = clause.strip_prefix('.') {
            let digit_count = after_dot.find(|c: char| !c.is_ascii_digit())?;
            precision = Some(after_dot[..digit_count].parse().ok()?);
            clause = &after_dot[digit_count..];
        }

        let mut characters = clause.chars();
        let piece = match characters.next()? {
            '%' if precision.is_none() => Piece::Text("%"),
            verb @ ('s' | 'd' | 'f' | 'e' | 'b' | 'o' | 'x' | 'X') => {
                Piece::Clause { verb, precision }
            }
            _ => return None,
        };
        pieces.push(piece);
        rest = characters.as_str();
    }
    pieces.push(Piece::Text(rest));
    Some(pieces)
}
