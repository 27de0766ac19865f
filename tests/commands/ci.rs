//! The output formats for CI, the pre-commit hooks, and behaviour in a terminal.

#[cfg(unix)]
mod action;

use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Scratch, edited, example, in_repository};

/// A Cluster whose file name and finding contain characters that are special in each format.
fn with_special_characters() -> Scratch {
    let cluster = edited(
        &example("shop/store-2.yaml"),
        "name: site, value: porto",
        r#"name: "%0A\n::error::[a](b){0}", value: 1"#,
    );
    let scratch = Scratch::new();
    scratch.write("k/class.yaml", example("shop/class.yaml"));
    scratch.write("k/a,b%é#.yaml", cluster);
    scratch
}

#[test]
fn the_text_of_a_finding_cannot_start_a_line_or_a_command() {
    let scratch = with_special_characters();

    let short = scratch.run("check --format short ./k").out;
    assert_eq!(short.lines().count(), 2, "{short}");
    let start = "./k/a,b%é#.yaml:17:20: error[value-undefined]: ";
    assert!(short.starts_with(start), "{short}");

    let github = scratch.run("check --format github ./k").out;
    assert_eq!(github.lines().count(), 2, "{github}");
    let start = "::error title=varscope value-undefined,file=k/a%2Cb%25é#.yaml,line=17,col=20,";
    assert!(github.starts_with(start), "{github}");
    assert!(github.contains(r"`%250A\n::error::[a](b){0}`"), "{github}");
    assert!(github.contains("\n::warning "), "{github}");
}

#[test]
fn sarif_escapes_links_and_placeholders_from_the_input() {
    let sarif = with_special_characters()
        .run("check --format sarif ./k")
        .json();
    let result = &sarif["runs"][0]["results"][0];

    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "k/a%2Cb%25%C3%A9%23.yaml"
    );
    let message = result["message"]["text"].as_str().unwrap();
    assert!(message.contains(r"::error::\[a\](b){{0}}"), "{message}");
}

#[test]
fn sarif_has_the_rules_related_lines_and_fixes_of_its_findings() {
    let scratch = Scratch::new();
    let misspelt = edited(&example("shop/store-1.yaml"), "name: cores", "name: corse");
    scratch.write("examples/shop/store-3.yaml", misspelt);

    let ran = scratch.run("check --format sarif examples/shop");
    assert_eq!(ran.code, 1);
    let run = &ran.json()["runs"][0];
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), 3);
    assert_eq!(results[0]["level"], "error");
    assert_eq!(
        run["invocations"][0]["toolExecutionNotifications"],
        json!([])
    );

    let rules = &run["tool"]["driver"]["rules"];
    for result in results {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(rules[index]["id"], result["ruleId"]);
    }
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
    assert_eq!(ran.code, 2);

    let run = &ran.json()["runs"][0];
    assert_eq!(run["results"], json!([]));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn sarif_keeps_the_most_severe_results_that_github_accepts() {
    // Each comment gives a warning, and all of them come before the error in `store-2.yaml`.
    let comments = "# varscope: ignore[value-invalid]\n".repeat(25_002);
    let scratch = Scratch::new();
    let cluster = comments + &example("shop/store-1.yaml");
    scratch.write("examples/shop/store-1.yaml", cluster);

    let run = &scratch.run("check --format sarif examples/shop").json()["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(run["results"][0]["ruleId"], "override-out-of-scope");

    let notification = &run["invocations"][0]["toolExecutionNotifications"][0];
    let notice = notification["message"]["text"].as_str().unwrap();
    let counts = "3 of `ignore-unused`, 1 of `override-no-effect`";
    assert!(notice.ends_with(counts), "{notice}");
}

#[cfg(unix)]
#[test]
fn the_path_of_an_annotation_starts_at_the_top_of_the_checkout() {
    let ran = Scratch::new().shell(
        "export GITHUB_WORKSPACE=$PWD; cd examples/vault; varscope check --format github ../shop",
    );
    let path = ",file=examples/shop/store-2.yaml,";
    assert!(ran.out.contains(path), "{}", ran.out);
}

/// The arguments with which pre-commit runs a hook.
fn hook_arguments(id: &str) -> String {
    let text = fs::read_to_string(in_repository(".pre-commit-hooks.yaml")).unwrap();
    let hooks: Vec<Value> = serde_yaml::from_str(&text).unwrap();
    let hook = hooks.iter().find(|hook| hook["id"] == id).unwrap();
    assert_eq!(hook["always_run"], true);

    let entry = hook["entry"].as_str().unwrap();
    entry.strip_prefix("varscope ").unwrap().to_owned()
}

#[cfg(unix)]
#[test]
fn the_hooks_read_only_the_files_that_git_tracks() {
    let check = hook_arguments("varscope");
    let tag = hook_arguments("varscope-tag");
    let scratch = Scratch::new();
    fs::remove_file(scratch.path("examples/shop/store-2.yaml")).unwrap();
    fs::remove_dir_all(scratch.path("examples/old")).unwrap();
    scratch.commit();

    let class = edited(&example("shop/class.yaml"), "name: shop", "name: draft");
    scratch.write("drafts/class.yaml", &class);
    scratch.write("examples/shop/[a] *.yaml", example("shop/store-2.yaml"));
    assert_eq!(scratch.run(&check).code, 0);
    assert_eq!(scratch.run(&tag).code, 0);
    assert_eq!(scratch.read("drafts/class.yaml"), class);

    scratch.shell("git add examples");
    assert_eq!(scratch.run(&check).code, 1);
}

#[test]
fn each_command_has_examples_in_its_help() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").out;
    assert!(help.contains("\nExamples:\n"), "{help}");

    let (_, after_heading) = help.split_once("\nCommands:\n").unwrap();
    let (list, _) = after_heading.split_once("\n\n").unwrap();
    assert!(list.starts_with("  check "), "{list}");

    for line in list.lines() {
        // A description that wraps continues on a line with more indentation.
        let command = line.split(' ').nth(2).unwrap();
        if command.is_empty() || command == "help" {
            continue;
        }
        let help = scratch.run(&format!("{command} --help")).out;
        assert!(help.contains("\nExample"), "`{command}` has no example");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_a_rule_id() {
    let ran = Scratch::new().shell(
        r#"eval "$(varscope completions bash)"
           COMP_WORDS=(varscope check --enable scope-mi)
           COMP_CWORD=3
           _varscope varscope scope-mi --enable
           echo "${COMPREPLY[@]}""#,
    );
    assert_eq!(ran.out, "scope-missing\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_unless_it_is_turned_off() {
    let scratch = Scratch::new();
    for command in ["check", "tag"] {
        let has_colour = |environment: &str, flag: &str| {
            // util-linux's `script` runs a command in a terminal.
            let ran = scratch.shell(&format!(
                "TERM=xterm NO_COLOR= {environment} \
                 script -qc 'varscope {command} {flag} examples/shop' log"
            ));
            assert!(ran.out.contains("examples/shop/"), "{}", ran.out);
            ran.out.contains("\x1b[0m")
        };
        assert!(has_colour("", ""));
        assert!(!has_colour("NO_COLOR=1", ""));
        assert!(!has_colour("TERM=dumb", ""));
        assert!(!has_colour("", "--color never"));
        assert!(has_colour("NO_COLOR=1", "--color always"));

        let piped = scratch.run(&format!("{command} examples/shop"));
        assert!(!piped.out.contains('\x1b'));
    }
}
