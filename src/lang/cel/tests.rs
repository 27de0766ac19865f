use pretty_assertions::assert_eq;

use super::*;

fn run(text: &str) -> String {
    let variables = [
        ("unknown".into(), Val::Unknown),
        ("many".into(), Val::List((0..2000).map(Val::Int).collect())),
    ];
    match parse(text).map(|expression| evaluate(&expression, &variables, &mut Budget::default())) {
        Ok(Ok(Val::Bool(truth))) => truth.to_string(),
        Ok(Ok(other)) => format!("{other:?}"),
        Ok(Err(stop)) => format!("{stop:?}"),
        Err(error) => format!(
            "{}: {}",
            &text[error.span.range()][..error.span.range().len().min(12)],
            error.message
        ),
    }
}

#[test]
fn these_expressions_hold() {
    for text in [
        "1 + 2 * 3 == 7 && -7 / 2 == -3 && 7 % 4 == 3 && 1 - -1 == 2",
        "1 == 1.0 && 1u < 2 && 0x10 == 16 && 1e2 == 100.0 && -9223372036854775808 < 0",
        r#"'a\x41\n' == "aA\012" && r'\d' == '\\d' && '''a'b''' == "a'b" && size(b'\xff') == 1 // note"#,
        "size('größe') == 5 && 'größe'.substring(2, 4) == 'öß' && 'größe'.indexOf('e') == 4",
        "'a,b'.split(',') == ['a', 'b'] && ['a', 'b'].join('-') == 'a-b' && 'aaa'.replace('a', 'b', 2) == 'bba'",
        "'%s has %d'.format(['a', 2]) == 'a has 2' && ' A '.trim().lowerAscii() == 'a'",
        r"'ab12'.matches('^[a-z]+\\d+$') && 'a1b22'.findAll('[0-9]+') == ['1', '22'] && !'٣'.matches('\\d')",
        "[1, 2].all(x, x > 0) && [1, 2].exists_one(x, x > 1) && [1, 2].map(x, x > 1, x * 2) == [4]",
        "{'a': 1}.all(k, v, k == 'a' && v == 1) && [5].exists(i, v, i == 0 && v == 5) && cel.bind(n, 2, n * n) == 4",
        "['a', 'b'].transformMapEntry(i, v, {v: i}) == {'a': 0, 'b': 1}",
        "has({'a': 1}.a) && !has({'a': 1}.b) && 'a' in {'a': 1} && {'a-b': 1}.a__dash__b == 1",
        "{'a': 1}.?b.c.orValue(2) == 2 && [1][?3].or(optional.of(4)).value() == 4 && [?optional.none()] == []",
        "[1, 3].isSorted() && [1, 3].sum() == 4 && [3, 1].min() == 1 && sets.contains([1, 2], [2])",
        "type(1) == int && type('') == string && int('12') == 12 && string(1.5) == '1.5'",
        "isURL('https://a.example/x') && !isURL('a.example') && url('https://[::1]:80/').getHostname() == '::1'",
        "isIP('::1') && !isIP('01.2.3.4') && cidr('10.0.0.0/8').containsIP('10.1.2.3') && ip('::1').family() == 6",
        "!cidr('10.0.0.0/16').containsCIDR('10.0.0.0/8') && string(cidr('10.1.2.3/8').masked()) == '10.0.0.0/8'",
        "quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m').add(1) == quantity('1.5')",
        "!isQuantity('1GB') && semver('1.2.3-rc.1').isLessThan(semver('1.2.3')) && semver('v1.02', true).minor() == 2",
        "duration('1h30m') == duration('90m') && timestamp('2024-03-01T01:00:00+01:00') \
         - timestamp('2024-02-28T00:00:00Z') == duration('48h')",
        "url('https://a/b?k=1&k=a+b&j').getQuery() == {'k': ['1', 'a b'], 'j': ['']}",
        "url('https://a/b c').getEscapedPath() == '/b%20c' && '%x %b'.format([-255, 5u]) == '-ff 101'",
        "timestamp('2024-01-01T00:30:00Z').getFullYear('-01:00') == 2023",
        "'%f %.2f'.format([1234567.5, -1234.567]) == '1,234,567.500000 -1,234.57'",
        "(1 / 0 == 1 || true) && !(unknown && false) && [0, 1].exists(x, 1 / x == 1)",
    ] {
        assert_eq!(run(text), "true", "{text}");
    }
}

#[test]
fn what_has_no_value_says_why() {
    for (text, expected) in [
        ("unknown == 1", "Unknown"),
        ("1 / 0 == 1 || unknown", "Unknown"),
        ("{'a': 1}.b", r#"Failed("it reads `b`, which is absent")"#),
        (
            "[1, 1].transformMapEntry(i, v, {v: i})",
            r#"Failed("it gives a map the same key twice")"#,
        ),
        ("9223372036854775807 + 1", r#"Failed("a number overflows")"#),
        (
            "math.ceil(1.5)",
            r#"Unsupported("`math.ceil` is not known")"#,
        ),
        (
            "many.all(a, many.all(b, many.all(c, a + b + c >= 0)))",
            "TooCostly",
        ),
        ("a +", "+: expected a value, but found the end"),
        ("a = b", "=: unexpected `=`"),
        ("has(a)", "a: `has` takes a field, as in `has(a.b)`"),
        ("'a", "': the string is not closed"),
    ] {
        assert_eq!(run(text), expected, "{text}");
    }
}

#[test]
fn growth_and_depth_are_bounded() {
    let cases = [
        (
            format!("['ab']{}", ".map(s, s + s)".repeat(60)),
            "TooCostly",
        ),
        (
            format!("cel.bind(a, [1]{}, a == a)", ".map(x, [x, x])".repeat(60)),
            "TooCostly",
        ),
        (
            format!("{}1{}", "(".repeat(300), ")".repeat(300)),
            "(: it is too long or nests too deeply",
        ),
        (
            format!("1{}", "+1".repeat(4000)),
            "1+1+1+1+1+1+: it is too long or nests too deeply",
        ),
        (
            format!("{}true{}", "!(".repeat(250), ")".repeat(250)),
            "true",
        ),
    ];
    let check = move || {
        cases
            .into_iter()
            .for_each(|(text, expected)| assert_eq!(run(&text), expected))
    };
    std::thread::Builder::new()
        .stack_size(crate::limits::STACK_BYTES)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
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
        let describe = |read: &CelRead| {
            let mark = if read.steps.last().unwrap().tolerant {
                "?"
            } else {
                ""
            };
            format!(
                "{}{mark}{}",
                read.path,
                read.present
                    .iter()
                    .map(|it| format!(" if {it}"))
                    .collect::<String>()
            )
        };
        let reads: Vec<_> = Bindings::default()
            .reads(&parse(text).unwrap())
            .iter()
            .map(describe)
            .collect();
        assert_eq!(reads.join(", "), expected, "{text}");
    }
}
