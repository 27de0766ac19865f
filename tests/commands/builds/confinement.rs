//! A build reads nothing but its own inputs, and opens no connection.

use std::net::TcpListener;

use super::{SITE, add_chart, add_program, installed, overlays, store};
use crate::support::Scratch;

const CHECK: &str = "cd r && PATH=$PWD/../bin:$PATH varscope check --no-cache --format short";

/// Copies the key `word` of a ConfigMap into the Cluster, where a finding would show it.
const SHOW_WORD: &str = "replacements:
- source: {kind: ConfigMap, fieldPath: data.word}
  targets: [{select: {kind: Cluster}, fieldPaths: [spec.topology.variables.0.value]}]
";

/// A git repository `r`, with a marker in its `.git` and others beside it.
fn with_markers(kustomization: &str) -> Scratch {
    let scratch = overlays(kustomization);
    scratch
        .write("outside/marker", "MARKER")
        .write("outside/env", "word=MARKER");
    scratch.write(
        "outside/words.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: w}, data: {word: MARKER}}",
    );
    let setup = "cd r && git init -q && git config demo.word MARKER && \
                 for name in a b; do ln -s ../../outside $name/link; done";
    assert_eq!(scratch.shell(setup).code, 0);
    scratch
}

/// Installs wrappers that work only outside Landlock, which leaves staging as the only defence.
fn turn_landlock_off(scratch: &Scratch) {
    scratch.write("outside/setting", "");
    for name in ["kustomize", "helm"] {
        let setting = scratch.path("outside/setting");
        let body = format!(
            "cat {} && exec {} \"$@\"",
            setting.display(),
            installed(scratch, name)
        );
        add_program(scratch, name, &body);
    }
}

/// Checks the repository with and without Landlock, and returns what was printed.
fn check_both_ways(scratch: &Scratch) -> String {
    let confined = scratch.shell(CHECK).out;
    turn_landlock_off(scratch);
    confined + &scratch.shell(CHECK).out
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_file_of_the_repository_reaches_the_finding() {
    let generator = "configMapGenerator: [{name: w, files: [word=../inside]}]";
    let scratch = with_markers(&format!("resources: [../base]\n{generator}\n{SHOW_WORD}"));
    scratch.write("r/inside", "MARKER");

    assert!(scratch.shell(CHECK).out.contains("MARKER"));
    turn_landlock_off(&scratch);
    assert!(scratch.shell(CHECK).out.contains("MARKER"));
}

#[test]
#[ignore = "needs kustomize and helm"]
fn no_kustomization_reads_outside_the_repository() {
    let generator = |field: &str| format!("configMapGenerator: [{{name: w, {field}}}]");
    for line in [
        generator("files: [word=../../outside/marker]"),
        generator("FILES: [word=../../outside/marker]"),
        generator("files: [word=link/marker]"),
        generator("files: [word=../.git/config]"),
        generator("files: [\"word=x\\n/../../../outside/marker\"]"),
        generator("envs: [../../outside/env]"),
        "baſes: [../../outside/words.yaml]".to_owned(),
        "generators: ['{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: w}, \
         files: [word=../../outside/marker]}']"
            .to_owned(),
    ] {
        let scratch = with_markers(&format!("resources: [../base]\n{line}\n{SHOW_WORD}"));
        let printed = check_both_ways(&scratch);
        assert!(!printed.contains("MARKER"), "{line}: {printed}");
        assert!(
            printed.contains("is outside the repository"),
            "{line}: {printed}"
        );
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn no_chart_reads_through_a_link() {
    for target in ["../.git/config", "../../outside/marker"] {
        let scratch = with_markers(SITE);
        add_chart(&scratch, "r/c", "oslo");
        scratch.write(
            "r/c/templates/s.yaml",
            store(r#"{{ .Files.Get "word" | quote }}"#),
        );
        scratch.shell(&format!("ln -s {target} r/c/word"));

        let printed = check_both_ways(&scratch);
        assert!(!printed.contains("MARKER"), "{printed}");
        assert!(printed.contains("is outside the repository"), "{printed}");
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn no_build_opens_a_connection() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/x.yaml", listener.local_addr().unwrap());
    let plugin = |fields: &str| {
        format!("transformers: [\"{{apiVersion: builtin, metadata: {{name: a}}, {fields}}}\"]")
    };

    for line in [
        format!("bases: ['{url}']"),
        format!("Components: ['{url}']"),
        format!("patches: [{{path: '{url}'}}]"),
        format!("patchesStrategicMerge: ['{url}']"),
        format!("replacements: [{{Path: '{url}'}}]"),
        format!("openapi: {{path: '{url}'}}"),
        format!("configMapGenerator: [{{name: a, files: ['k={url}']}}]"),
        format!("helmCharts: [{{name: a, repo: '{url}'}}]"),
        plugin(&format!("kind: PatchTransformer, path: '{url}'")),
        plugin(&format!(
            "kind: ValueAddTransformer, targetFilePath: '{url}'"
        )),
    ] {
        let printed = check_both_ways(&with_markers(&format!("resources: [../base]\n{line}")));
        assert!(printed.contains("is remote"), "{line}: {printed}");
    }

    let scratch = with_markers(SITE);
    add_chart(&scratch, "r/c", "lisbon");
    scratch.write("r/c/values.schema.json", format!(r#"{{"$ref": "{url}"}}"#));
    assert!(check_both_ways(&scratch).contains("lisbon"));

    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn a_plugin_or_an_unknown_field_stops_the_build() {
    let plugin = "transformers: ['{apiVersion: example.com/v1, kind: Sed, metadata: {name: a}}']";
    for (line, cause) in [(plugin, "plugin"), ("imports: [a]", "field `imports`")] {
        let printed = overlays(&format!("{SITE}{line}")).run("check r").out;
        assert!(printed.contains(cause), "{printed}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_wrapper_script_runs_confined() {
    let scratch = with_markers(SITE);
    let body = format!("exec {} \"$@\"", installed(&scratch, "kustomize"));
    add_program(&scratch, "kustomize", &body);

    let ran = scratch.shell(&format!("{CHECK} --deny-unchecked"));
    assert!(ran.code == 0 && !ran.out.contains("sandbox"), "{}", ran.out);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a kernel with Landlock"]
fn landlock_denies_the_program_other_files_and_the_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let scratch = with_markers(SITE);
    let outside = scratch.path("outside");
    let outside = outside.display();
    let body = format!(
        "[ $1 = version ] && exit
         word=$(cat {outside}/marker)
         touch {outside}/written
         echo > /dev/tcp/127.0.0.1/{port}
         echo \"error: got [$word$PASSWORD]\" >&2; exit 1"
    );
    add_program(&scratch, "kustomize", &body);

    let printed = scratch
        .shell(&format!("export PASSWORD=MARKER; {CHECK}"))
        .out;
    assert!(printed.contains("got []"), "{printed}");
    assert!(!scratch.path("outside/written").exists());
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}
