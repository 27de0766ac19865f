//! Tests of parsing, evaluation and reads. `schema/against_kubernetes.rs` tests types and costs.

use std::thread;

use pretty_assertions::assert_eq;

use super::outcome::{Failure, Outcome, Unsupported};
use super::{Bindings, Budget, CelRead, CelValue, EvalError, Expr, evaluate, parse};
use crate::limits;

/// Evaluates an expression with an unknown value `unknown` and a long list `many`.
fn run(text: &str) -> Outcome {
    let variables = [
        ("unknown".into(), CelValue::Unknown),
        (
            "many".into(),
            CelValue::List((0..2000).map(CelValue::Int).collect()),
        ),
    ];
    evaluate(&parse(text).unwrap(), &variables, &mut Budget::default())
}

fn assert_all_true(expressions: &[&str]) {
    for text in expressions {
        let outcome = run(text);
        assert!(
            matches!(outcome, Ok(CelValue::Bool(true))),
            "{text}: {outcome:?}"
        );
    }
}

fn assert_stops(text: &str, expected: impl Into<EvalError>) {
    assert_eq!(run(text).unwrap_err(), expected.into(), "{text}");
}

#[test]
fn arithmetic_and_literals() {
    assert_all_true(&[
        "1 + 2 * 3 == 7",
        "-7 / 2 == -3",
        "7 % 4 == 3",
        "1 - -1 == 2",
        "1 == 1.0",
        "1u < 2",
        "0x10 == 16",
        "1e2 == 100.0",
        "-9223372036854775808 < 0",
        r#"'a\x41\n' == "aA\012""#,
        r"r'\d' == '\\d'",
        r#"'''a'b''' == "a'b""#,
        r"size(b'\xff') == 1 // note",
    ]);
}

#[test]
fn string_functions() {
    assert_all_true(&[
        "size('größe') == 5",
        "'größe'.substring(2, 4) == 'öß'",
        "'größe'.indexOf('e') == 4",
        "' A '.trim().lowerAscii() == 'a'",
        "'a,b'.split(',') == ['a', 'b']",
        "['a', 'b'].join('-') == 'a-b'",
        "'aaa'.replace('a', 'b', 2) == 'bba'",
        r"'ab12'.matches('^[a-z]+\\d+$')",
        "'a1b22'.findAll('[0-9]+') == ['1', '22']",
        r"!'٣'.matches('\\d')",
    ]);
}

#[test]
fn format_strings() {
    assert_all_true(&[
        "'%s has %d'.format(['a', 2]) == 'a has 2'",
        "'%x %b'.format([-255, 5u]) == '-ff 101'",
        "'%f %.2f'.format([1234567.5, -1234.567]) == '1,234,567.500000 -1,234.57'",
    ]);
}

#[test]
fn macros() {
    assert_all_true(&[
        "[1, 2].all(x, x > 0)",
        "[1, 2].exists_one(x, x > 1)",
        "[1, 2].map(x, x > 1, x * 2) == [4]",
        "{'a': 1}.all(k, v, k == 'a' && v == 1)",
        "[5].exists(i, v, i == 0 && v == 5)",
        "cel.bind(n, 2, n * n) == 4",
        "['a', 'b'].transformMapEntry(i, v, {v: i}) == {'a': 0, 'b': 1}",
    ]);
}

#[test]
fn fields_and_optionals() {
    assert_all_true(&[
        "has({'a': 1}.a)",
        "!has({'a': 1}.b)",
        "'a' in {'a': 1}",
        "{'a-b': 1}.a__dash__b == 1",
        "{'a': 1}.?b.c.orValue(2) == 2",
        "[1][?3].or(optional.of(4)).value() == 4",
        "[?optional.none()] == []",
    ]);
}

#[test]
fn list_functions_and_conversions() {
    assert_all_true(&[
        "[1, 3].isSorted()",
        "[1, 3].sum() == 4",
        "[3, 1].min() == 1",
        "sets.contains([1, 2], [2])",
        "type(1) == int",
        "type('') == string",
        "int('12') == 12",
        "string(1.5) == '1.5'",
    ]);
}

#[test]
fn urls_and_addresses() {
    assert_all_true(&[
        "isURL('https://a.example/x')",
        "!isURL('a.example')",
        "url('https://[::1]:80/').getHostname() == '::1'",
        "isIP('::1')",
        "!isIP('01.2.3.4')",
        "cidr('10.0.0.0/8').containsIP('10.1.2.3')",
        "ip('::1').family() == 6",
        "!cidr('10.0.0.0/16').containsCIDR('10.0.0.0/8')",
        "string(cidr('10.1.2.3/8').masked()) == '10.0.0.0/8'",
        "url('https://a/b?k=1&k=a+b&j').getQuery() == {'k': ['1', 'a b'], 'j': ['']}",
        "url('https://a/b c').getEscapedPath() == '/b%20c'",
    ]);
}

#[test]
fn quantities_versions_and_times() {
    assert_all_true(&[
        "quantity('1Gi').isGreaterThan(quantity('1G'))",
        "quantity('500m').add(1) == quantity('1.5')",
        "!isQuantity('1GB')",
        "semver('1.2.3-rc.1').isLessThan(semver('1.2.3'))",
        "semver('v1.02', true).minor() == 2",
        "duration('1h30m') == duration('90m')",
        "timestamp('2024-03-01T01:00:00+01:00') - timestamp('2024-02-28T00:00:00Z') \
         == duration('48h')",
        "timestamp('2024-01-01T00:30:00Z').getFullYear('-01:00') == 2023",
    ]);
}

#[test]
fn a_deciding_operand_outweighs_errors() {
    assert_all_true(&[
        "1 / 0 == 1 || true",
        "!(unknown && false)",
        "[0, 1].exists(x, 1 / x == 1)",
    ]);
}

#[test]
fn an_expression_without_a_value_says_why() {
    assert_stops("unknown == 1", EvalError::Unknown);
    assert_stops("1 / 0 == 1 || unknown", EvalError::Unknown);
    assert_stops("{'a': 1}.b", Failure::NoSuchKey { key: "b".into() });
    assert_stops(
        "[1, 1].transformMapEntry(i, v, {v: i})",
        Failure::DuplicateKey,
    );
    assert_stops("9223372036854775807 + 1", Failure::Overflow);
    let name = "math.ceil".to_owned();
    assert_stops("math.ceil(1.5)", Unsupported::UnknownName { name });
}

#[test]
fn a_syntax_error_points_at_its_token() {
    for (text, token, message) in [
        ("a +", "+", "expected a value, but found the end"),
        ("a = b", "=", "unexpected `=`"),
        (
            "has(a)",
            "a",
            "the argument of `has` must be a field, as in `has(a.b)`",
        ),
        ("'a", "'", "the string is not closed"),
    ] {
        let error = parse(text).unwrap_err();
        assert_eq!(&text[error.span.range()], token, "{text}");
        assert_eq!(error.to_string(), message, "{text}");
        assert!(!error.exceeds_limits(), "{text}");
    }
}

#[test]
fn each_node_has_an_id_of_its_own() {
    fn collect_ids(expression: &Expr, ids: &mut Vec<usize>) {
        ids.push(expression.id.0);
        for child in expression.children() {
            collect_ids(child, ids);
        }
    }

    let mut ids = Vec::new();
    collect_ids(&parse("((a)) + a.map(x, -x)[0]").unwrap(), &mut ids);
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids.len(), 8);
}

#[test]
fn work_growth_and_depth_are_limited() {
    let check = || {
        let nested_loops = "many.all(a, many.all(b, many.all(c, a + b + c >= 0)))";
        assert_stops(nested_loops, EvalError::TooCostly);
        let doubling_string = format!("['ab']{}", ".map(s, s + s)".repeat(60));
        assert_stops(&doubling_string, EvalError::TooCostly);
        let doubling_list = format!("cel.bind(a, [1]{}, a == a)", ".map(x, [x, x])".repeat(60));
        assert_stops(&doubling_list, EvalError::TooCostly);

        let deep_parentheses = format!("{}1{}", "(".repeat(300), ")".repeat(300));
        assert!(parse(&deep_parentheses).unwrap_err().exceeds_limits());
        let long_chain = format!("1{}", "+1".repeat(4000));
        assert!(parse(&long_chain).unwrap_err().exceeds_limits());

        let within_limit = format!("{}true{}", "!(".repeat(250), ")".repeat(250));
        assert_all_true(&[&within_limit]);
    };
    // The limits are chosen for the stack size of the program's own threads.
    let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
    builder.spawn(check).unwrap().join().unwrap();
}

/// Prints the path of a read, `?` if it tolerates absence, and its guards.
fn describe(read: &CelRead) -> String {
    let mut text = read.path.to_string();
    if read.steps.last().unwrap().tolerates_absence {
        text.push('?');
    }
    for guard in read.known_present.iter() {
        text.push_str(&format!(" if {guard}"));
    }
    text
}

#[test]
fn reads_follow_variables_and_know_their_guards() {
    for (text, expected) in [
        ("a.b['c'][0] + f(d[e])", "a.b.c[0], d[*], e"),
        ("a.items.map(x, x.name)", "a.items, a.items[*].name"),
        (
            "cel.bind(x, a.b, x.c) + sets.contains(y, [])",
            "a.b, a.b.c, y",
        ),
        ("has(a.b) ? a.b : a.c", "a.b?, a.b if a.b, a.c"),
        ("!('k' in m) || m.k", "m, m.k if m.k"),
        ("a.?b.c.orValue(1)", "a.b.c?"),
        (
            "l.filter(x, has(x.a)).map(y, y.a)",
            "l, l[*].a?, l[*].a if l[*].a",
        ),
    ] {
        let reads = Bindings::default().reads(&parse(text).unwrap());
        let described: Vec<String> = reads.iter().map(describe).collect();
        assert_eq!(described.join(", "), expected, "{text}");
    }
}
