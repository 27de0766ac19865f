//! `varscope docs` and `graph`: what the page and the picture show, and what happens with bad
//! templates and hostile text.

use std::collections::BTreeMap;

use pretty_assertions::assert_eq;

use crate::support::{Ran, Scratch, edited, example};

const KRO: &str = r#"apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: site}
spec:
  schema:
    apiVersion: v1alpha1
    kind: Site
    types:
      Port: {number: integer | required=true maximum=65535}
    spec:
      ports: "[]Port | required=true"
  resources:
  - id: service
    template:
      apiVersion: v1
      kind: Service
      metadata: {name: a}
      spec: {ports: "${schema.spec.ports}"}
"#;

fn with_template(template: &str) -> Ran {
    Scratch::new()
        .write("t.hbs", template)
        .run("docs --template t.hbs examples/shop")
}

#[test]
fn each_group_lists_the_overrides_that_are_allowed_and_have_an_effect() {
    let page = Scratch::new().run("docs examples/shop").out;
    let groups = page.split("\n## ").nth(1).unwrap().split("\n### ").skip(1);
    let rows = |group: &str| -> Vec<String> {
        group
            .lines()
            .filter_map(|line| Some(line.strip_prefix("| [`")?.split('`').next()?.to_owned()))
            .collect()
    };
    assert_eq!(
        groups.map(rows).collect::<Vec<_>>(),
        [&[][..], &["cores"], &["cores"], &["cores", "gpuDriver"]]
    );
}

#[test]
fn a_read_by_an_external_patch_is_marked_as_only_possible() {
    let external = "  patches:
  - name: outside
    external: {generatePatchesExtension: a.b, discoverVariablesExtension: c.b}
";
    let scratch = Scratch::new();
    let page = scratch
        .write(
            "k.yaml",
            edited(&example("shop/class.yaml"), "  patches:\n", external),
        )
        .run("docs k.yaml");
    let possible_count = page
        .out
        .matches("| [`gpuDriver`](#shop-gpudriver) (possibly read) |")
        .count();
    assert!(
        possible_count == 2
            && page
                .out
                .contains("- Possibly read by external patch `outside` on"),
        "{}",
        page.out
    );
}

#[test]
fn a_kro_definition_gets_a_page_with_its_fields_and_no_word_of_overrides() {
    let scratch = Scratch::new();
    let page = scratch.write("r.yaml", KRO).run("docs r.yaml").out;
    for line in [
        "- Read by resource `service`",
        "| `[*].number` | integer, required |  | maximum `65535` |  |",
    ] {
        assert!(page.lines().any(|own| own == line), "{line}\n{page}");
    }
    assert!(!page.contains("overrid"), "{page}");
    assert_eq!(
        scratch.run("tag r.yaml").err,
        "error: `tag` applies to a ClusterClass, not to a ResourceGraphDefinition\n"
    );
}

#[test]
fn every_link_of_a_page_has_one_target_and_nothing_is_fetched() {
    let scratch = Scratch::new();
    // Two classes with the same name, and a variable with the name of a place.
    scratch.write(
        "k/a.yaml",
        example("shop/class.yaml").replace("cores", "controlPlane"),
    );
    scratch
        .write("k/b.yaml", example("shop/class.yaml"))
        .write("k/r.yaml", KRO);
    for (format, opening, closing) in [("html", "href=\"", '"'), ("markdown", "](", ')')] {
        let page = scratch.run(&format!("docs --format {format} k")).out;
        let targets: Vec<&str> = page
            .split(opening)
            .skip(1)
            .filter_map(|rest| rest.split(closing).next())
            .collect();
        assert!(targets.len() > 10 && !page.contains("src=") && !page.contains("url("));
        for target in targets {
            assert_eq!(
                page.matches(&format!(" id=\"{}\"", target.strip_prefix('#').unwrap()))
                    .count(),
                1,
                "{target}"
            );
        }
    }
}

#[test]
fn markup_in_a_name_or_description_stays_text() {
    let class = example("shop/class.yaml").replace("name: machines", "name: '</svg><i>\"'");
    let class = edited(
        &class,
        "Cores for each machine.",
        r##""</script><i>a | b\n# [c](d) \e[2J""##,
    );
    let scratch = Scratch::new();
    scratch.write(
        "k.yaml",
        edited(&class, "default: r550", "default: '`|<i>'"),
    );
    let [markdown, html] =
        ["markdown", "html"].map(|name| scratch.run(&format!("docs --format {name} k.yaml")).out);
    let rows = [
        r"| integer | `4` | &lt;/script&gt;&lt;i&gt;a \| b<br>\# \[c\](d) \\u{1b}\[2J |",
        r#"| [`gpuDriver`](#shop-gpudriver) | string | <code>"\`\|&lt;i&gt;"</code> |"#,
    ];
    assert!(rows.iter().all(|row| markdown.contains(row)), "{markdown}");
    assert!(
        html.contains("&lt;/script&gt;&lt;i&gt;a | b\n# [c](d)")
            && !html.contains("<i>")
            && !html.contains('\x1b')
    );
}

#[test]
fn check_fails_on_a_missing_or_stale_page_and_writes_nothing() {
    let scratch = Scratch::new();
    let line = "docs k.yaml --output out/page.html";
    let check = || scratch.run(&format!("{line} --check"));
    scratch.write("k.yaml", example("shop/class.yaml"));
    assert_eq!(
        [check().code, scratch.run(line).code, check().code],
        [1, 0, 0]
    );
    let page = scratch.read("out/page.html").replace('\n', "\r\n");
    assert!(page.starts_with("<!doctype html>"));
    scratch.write("out/page.html", &page).write(
        "k.yaml",
        format!("# moved down\n{}", example("shop/class.yaml")),
    );
    assert_eq!(check().code, 0);
    scratch.write(
        "k.yaml",
        edited(&example("shop/class.yaml"), "default: 4", "default: 8"),
    );
    let stale = check();
    assert!(
        stale.code == 1
            && stale
                .out
                .contains("\n+<dt>Default</dt><dd><code>8</code></dd>\n"),
        "{}",
        stale.out
    );
    assert_eq!(scratch.read("out/page.html"), page);
}

#[test]
fn neither_an_input_nor_a_good_page_is_lost_to_a_mistake() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.run("docs --output examples/shop/store-1.yaml").code,
        2
    );
    assert_eq!(
        scratch.read("examples/shop/store-1.yaml"),
        example("shop/store-1.yaml")
    );
    scratch
        .write("page.md", "old")
        .write("t.hbs", "{{nothing}}")
        .write("broken.yaml", format!("{KRO}  ]"));
    assert_eq!(
        scratch
            .run("docs --output page.md --template t.hbs examples/shop")
            .code,
        2
    );
    assert_eq!(
        scratch
            .run("docs --output page.md examples/shop broken.yaml")
            .code,
        1
    );
    assert_eq!(scratch.read("page.md"), "old");
}

#[test]
fn a_template_can_use_partials_and_is_escaped_by_its_name() {
    let template = "{{#*inline \"row\"}}{{name}}={{default}} {{code declared}};{{/inline}}\n\
                    {{#each definitions}}{{#each variables}}{{> row}}{{/each}}{{/each}}";
    let scratch = Scratch::new();
    scratch
        .write("t.md.hbs", template)
        .write("t.html.hbs", template);
    let pages = ["md", "html"].map(|extension| {
        scratch
            .run(&format!("docs --template t.{extension}.hbs examples/shop"))
            .out
    });
    assert_eq!(
        pages.each_ref().map(|page| page.trim()),
        [
            "site= `cluster`;cores=4 ;gpuDriver=\"r550\" ;",
            "site= <code>cluster</code>;cores=4 ;gpuDriver=&quot;r550&quot; ;"
        ]
    );
}

#[test]
fn a_broken_template_is_an_error_with_its_line() {
    let flood = format!(
        "{}{}{}",
        "{{#each @root.definitions.[0].places}}".repeat(4),
        "x".repeat(100_000),
        "{{/each}}".repeat(4)
    );
    let cases = [
        (
            "{{#each definitions}}\n {{#if name}}\n{{/each}}\n",
            "2:2: this block is never closed",
        ),
        (
            "\n{{#each definitions}}\n{{/if}}",
            "3:1: `if` is closed here, but `each` is open",
        ),
        ("\n{{name", "2:7: invalid Handlebars syntax"),
        (
            "{{#each definitions}}\n\n {{nmae}}{{/each}}",
            "3:2: unknown field `nmae`",
        ),
        ("\n{{code nothing}}", "2:1: unknown field `nothing`"),
        ("\n{{shout 1}}", "2:1: unknown helper `shout`"),
        ("\n{{> t.hbs}}", "2:1: unknown inline partial `t.hbs`"),
        (
            "{{#*inline \"a\"}}{{> b}}{{/inline}}{{#*inline \"b\"}}{{> a}}{{/inline}}{{> a}}",
            "nested more than 256 levels deep",
        ),
        (&flood, "larger than the limit of 16 MiB"),
        (
            &"{{#if 1}}".repeat(3000),
            "1:1: a template may have at most",
        ),
    ];
    for (template, expected) in cases {
        let ran = with_template(template);
        assert!(
            ran.err.starts_with("error: t.hbs:") && ran.err.contains(expected),
            "{expected}\n{}",
            ran.err
        );
        assert_eq!((ran.code, &*ran.out), (2, ""));
    }
}

#[test]
fn a_repository_of_all_three_systems_gets_one_page() {
    let scratch = Scratch::new();
    let page = scratch
        .write("r.yaml", KRO)
        .run("docs examples/shop examples/site r.yaml")
        .out;
    let mut kinds: Vec<&str> = page
        .lines()
        .filter_map(|line| line.strip_prefix("# ")?.split(' ').next())
        .collect();
    kinds.sort_unstable();
    assert_eq!(
        kinds,
        ["ClusterClass", "Composition", "ResourceGraphDefinition"]
    );
    assert!(page.contains("\n- Read by step `"), "{page}");
}

#[test]
fn the_html_page_marks_an_unused_variable_and_has_no_empty_column() {
    // No variable is left for the infrastructure cluster, and nothing reads `cores`.
    let class = example("shop/class.yaml");
    let class = edited(&class, "valueFrom: {variable: site}", "value: oslo");
    let class = edited(&class, "valueFrom: {variable: cores}", "value: 4");
    let page = Scratch::new().pipe("docs --format html -", &class).out;

    let matrix = page.split("<table>").nth(1).unwrap();
    let (matrix, _) = matrix.split_once("</table>").unwrap();
    assert!(!matrix.contains("infrastructureCluster"), "{matrix}");
    assert_eq!(matrix.matches("<th class=\"cell").count(), 3);
    assert_eq!(matrix.matches("<td class=\"cell").count(), 3 * 3);

    let unused: Vec<&str> = matrix
        .lines()
        .filter(|row| row.contains(">unused<"))
        .collect();
    assert_eq!(unused.len(), 1);
    assert!(unused[0].contains("<code>cores</code>"));
}

/// Returns the places at the ends of the paths that start at a variable in a Mermaid flowchart.
fn places_reached(chart: &str, variable: &str) -> Vec<String> {
    let mut labels = BTreeMap::new();
    let mut edges = Vec::new();
    let mut current_box = "";
    for line in chart.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["subgraph", name, ..] => current_box = name,
            [from, "-->" | "==>", to] => edges.push((from, to)),
            _ => {
                if let Some((id, label)) = line.trim().split_once("(\"") {
                    labels.insert(id, label.split(['<', '"']).next().unwrap());
                } else if let Some((id, _)) = line.trim().split_once("[\"") {
                    edges.push((id, current_box));
                }
            }
        }
    }

    let (start, _) = labels.iter().find(|(_, name)| **name == variable).unwrap();
    let mut reached = vec![*start];
    // The steps lead to a patch, to its box, and to a place.
    for _ in 0..3 {
        let leaving = edges.iter().filter(|(from, _)| reached.contains(from));
        reached = leaving.map(|(_, to)| *to).collect();
    }
    reached.iter().map(|id| labels[id].to_owned()).collect()
}

#[test]
fn every_path_of_the_picture_is_true_and_each_variable_shows_its_scope() {
    // The definition for the GPU becomes a part of the patch for all machines.
    let class = example("shop/class.yaml");
    let class = edited(&class, "  - name: gpu\n    definitions:\n", "");
    let chart = Scratch::new().pipe("graph --format mermaid -", &class).out;

    assert_eq!(
        places_reached(&chart, "gpuDriver"),
        ["machineDeployment:gpu"]
    );
    assert_eq!(places_reached(&chart, "cores").len(), 3);
    assert!(chart.contains("site<br>cluster"), "{chart}");
    assert!(
        chart.contains("gpuDriver<br>#40;machineDeployment:gpu#41;"),
        "{chart}"
    );
}
