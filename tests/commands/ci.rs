//! The formats for CI, the action, the hooks, and the habits of a terminal.

use crate::support::{Scratch, edited, example, in_repository};
use pretty_assertions::assert_eq;
use serde_json::json;

/// A Cluster whose finding quotes text that each format gives a meaning, in a file with such a name.
fn with_hostile_text() -> Scratch {
    let scratch = Scratch::new();
    let cluster = edited(
        &example("shop/store-2.yaml"),
        "name: site, value: porto",
        r#"name: "%0A\n::error::[a](b){0}", value: 1"#,
    );
    scratch
        .write("k/class.yaml", example("shop/class.yaml"))
        .write("k/a,b%é#.yaml", cluster);
    scratch
}

#[test]
fn the_text_of_a_finding_cannot_start_a_line_or_a_command() {
    let scratch = with_hostile_text();
    let [short, github] =
        ["short", "github"].map(|it| scratch.run(&format!("check --format {it} ./k")).out);
    assert_eq!(
        (short.lines().count(), github.lines().count()),
        (2, 2),
        "{short}{github}"
    );
    assert!(
        short.starts_with("./k/a,b%é#.yaml:17:20: error[value-undefined]: "),
        "{short}"
    );
    assert!(
        github.starts_with(
            "::error title=varscope value-undefined,file=k/a%2Cb%25é#.yaml,line=17,col=20,"
        ),
        "{github}"
    );
    assert!(
        github.contains(r"`%250A\n::error::[a](b){0}`") && github.contains("\n::warning "),
        "{github}"
    );
}

#[test]
fn sarif_holds_no_link_or_placeholder_that_the_input_wrote() {
    let result =
        &with_hostile_text().run("check --format sarif ./k").json()["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "k/a%2Cb%25%C3%A9%23.yaml"
    );
    assert!(
        result["message"]["text"]
            .as_str()
            .unwrap()
            .contains(r"::error::\[a\](b){{0}}"),
        "{result}"
    );
}

#[test]
fn sarif_has_the_rules_related_lines_and_fixes_of_its_findings() {
    let scratch = Scratch::new();
    scratch.write(
        "examples/shop/store-3.yaml",
        edited(&example("shop/store-1.yaml"), "name: cores", "name: corse"),
    );
    let ran = scratch.run("check --format sarif examples/shop");
    let run = &ran.json()["runs"][0];
    let results = run["results"].as_array().unwrap();
    for result in results {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
    assert_eq!(
        (ran.code, results.len(), &results[0]["level"]),
        (1, 3, &json!("error"))
    );
    assert_eq!(
        results[0]["relatedLocations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "examples/shop/class.yaml"},
            "region": {"startLine": 31, "startColumn": 29, "endLine": 31, "endColumn": 36},
        })
    );
    assert_eq!(
        results[2]["fixes"][0]["artifactChanges"][0]["replacements"],
        json!([{
            "deletedRegion": {"startLine": 19, "startColumn": 20, "endLine": 19, "endColumn": 25},
            "insertedContent": {"text": "cores"},
        }])
    );
}

#[test]
fn sarif_says_when_an_input_could_not_be_read() {
    let ran = Scratch::new().run("check --format sarif examples/shop/class.yaml absent.yaml");
    let run = &ran.json()["runs"][0];
    assert_eq!(
        (
            ran.code,
            &run["results"],
            &run["invocations"][0]["executionSuccessful"]
        ),
        (2, &json!([]), &json!(false))
    );
}

#[cfg(unix)]
#[test]
fn an_annotation_counts_its_path_from_the_top_of_the_checkout() {
    let ran = Scratch::new().shell(
        "export GITHUB_WORKSPACE=$PWD; cd examples/vault; varscope check --format github ../shop",
    );
    assert!(
        ran.out.contains(",file=examples/shop/store-2.yaml,"),
        "{}",
        ran.out
    );
}

#[cfg(unix)]
#[test]
fn the_action_annotates_writes_sarif_and_fails_on_an_error() {
    let scratch = Scratch::new();
    scratch.write("my $(stores)/a.yaml", example("shop/store-2.yaml"));
    let action = |inputs: &str| {
        let script = in_repository("scripts/action/check.sh");
        scratch.shell(&format!(
            "PATHS=$'examples/shop/class.yaml\\nmy $(stores)\\n' {inputs} bash '{}'",
            script.display()
        ))
    };
    let failed = action("ARGUMENTS= SARIF_FILE=out.sarif");
    assert!(
        failed.code == 1
            && failed
                .out
                .contains("::error title=varscope override-out-of-scope,file=my $(stores)/a.yaml")
    );
    assert!(
        scratch
            .read("out.sarif")
            .contains(r#""ruleId":"override-out-of-scope""#)
    );
    assert_eq!(
        action("ARGUMENTS=$'--disable\\n override-out-of-scope' SARIF_FILE=").code,
        0
    );
    assert_eq!(action("ARGUMENTS=--unknown SARIF_FILE=out.sarif").code, 2);
}

#[test]
fn each_hook_runs_without_arguments() {
    let hooks = std::fs::read_to_string(in_repository(".pre-commit-hooks.yaml")).unwrap();
    let entries = hooks
        .lines()
        .filter_map(|line| line.strip_prefix("  entry: varscope "));
    assert_eq!(
        entries
            .map(|entry| Scratch::new().run(entry).code)
            .collect::<Vec<_>>(),
        [1, 0]
    );
}

#[test]
fn each_command_has_examples_in_its_help() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").out;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|it| *it != "help")
        .collect();
    assert!(
        commands.contains(&"check") && help.contains("\nExamples:\n"),
        "{help}"
    );
    let lacking = commands.into_iter().filter(|it| {
        !scratch
            .run(&format!("{it} --help"))
            .out
            .contains("\nExample")
    });
    assert_eq!(lacking.collect::<Vec<_>>(), [""; 0]);
}

#[cfg(unix)]
#[test]
fn bash_completes_a_rule_id() {
    let ran = Scratch::new().shell(
        "eval \"$(varscope completions bash)\"; COMP_WORDS=(varscope check --enable scope-mi); COMP_CWORD=3
         _varscope varscope scope-mi --enable; echo \"${COMPREPLY[@]}\"",
    );
    assert_eq!(ran.out, "scope-missing\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_unless_it_is_refused() {
    let scratch = Scratch::new();
    let has_colour = |before: &str, command: &str| {
        // util-linux's `script` lends a terminal.
        let ran = scratch.shell(&format!(
            "TERM=xterm NO_COLOR= {before} script -qc 'varscope {command} examples/shop' log"
        ));
        assert!(ran.out.contains("examples/shop/"), "{}", ran.out);
        ran.out.contains("\x1b[0m")
    };
    for command in ["check", "tag"] {
        let with = |flag: &str| format!("{command} --color {flag}");
        let cases = [
            ("", command),
            ("NO_COLOR=1", command),
            ("TERM=dumb", command),
            ("", &with("never")),
            ("NO_COLOR=1", &with("always")),
        ];
        assert_eq!(
            cases.map(|(before, command)| has_colour(before, command)),
            [true, false, false, false, true]
        );
        assert!(
            !scratch
                .run(&format!("{command} examples/shop"))
                .out
                .contains('\x1b')
        );
    }
}
