//! Runs the steps of the GitHub Action, with the variables that a runner gives them.

use pretty_assertions::assert_eq;

use crate::support::{Ran, Scratch, example, in_repository};

const ARCHIVE: &str = "varscope-Linux-X64.tar.gz";

/// A stand-in for `gh release download`, which copies an asset from the directory `release`.
const GH: &str = r#"#!/bin/sh
while [ "$1" != --pattern ]; do shift; done
cp "release/$2" "$4"
"#;

fn run_step(scratch: &Scratch, script: &str, variables: &str) -> Ran {
    let script = in_repository("scripts/action").join(script);
    scratch.shell(&format!("{variables} \"$BASH\" '{}'", script.display()))
}

/// Checks a Cluster with an error, in a directory whose name looks like shell code.
fn check(scratch: &Scratch, inputs: &str) -> Ran {
    scratch.write("my $(stores)/a.yaml", example("shop/store-2.yaml"));
    let paths = r"PATHS=$'examples/shop/class.yaml\nmy $(stores)\n'";
    run_step(scratch, "check.sh", &format!("{paths} {inputs}"))
}

#[test]
fn the_action_annotates_writes_sarif_and_fails_on_an_error() {
    let scratch = Scratch::new();
    let ran = check(&scratch, "ARGUMENTS= SARIF_FILE=out.sarif");
    assert_eq!(ran.code, 1);

    let annotation = "::error title=varscope override-out-of-scope,file=my $(stores)/a.yaml";
    assert!(ran.out.contains(annotation), "{}", ran.out);
    let sarif = scratch.read("out.sarif");
    assert!(sarif.contains(r#""ruleId":"override-out-of-scope""#));
}

#[test]
fn the_action_passes_its_arguments_on() {
    let scratch = Scratch::new();
    let disabled = r"ARGUMENTS=$'--disable\n override-out-of-scope' SARIF_FILE=";
    assert_eq!(check(&scratch, disabled).code, 0);

    let unknown = "ARGUMENTS=--unknown SARIF_FILE=out.sarif";
    assert_eq!(check(&scratch, unknown).code, 2);
}

#[test]
fn the_action_fails_when_it_cannot_write_the_sarif_file() {
    let inputs = "ARGUMENTS='--disable override-out-of-scope' SARIF_FILE=absent/out.sarif";
    let ran = check(&Scratch::new(), inputs);
    assert_eq!(ran.code, 2);
    assert!(ran.out.contains("could not write"), "{}", ran.out);
}

/// A release with one archive, and a checksum for it.
fn with_release() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tools/gh", GH);
    scratch.write("release/varscope", "released");
    let ran = scratch.shell(&format!(
        "chmod +x tools/gh && cd release && tar -czf {ARCHIVE} varscope &&
         {{ sha256sum {ARCHIVE} || shasum -a 256 {ARCHIVE}; }} > SHA256SUMS"
    ));
    assert_eq!(ran.code, 0, "{}", ran.out);
    scratch
}

fn install(scratch: &Scratch) -> Ran {
    let variables = "PATH=$PWD/tools:/usr/bin:/bin RUNNER_TEMP=$PWD/runner RUNNER_OS=Linux \
                     RUNNER_ARCH=X64 ACTION_REF=v1.0.0 ACTION_REPOSITORY=owner/varscope \
                     GITHUB_PATH=path";
    run_step(scratch, "install.sh", variables)
}

#[test]
fn the_action_installs_an_archive_that_matches_its_checksum() {
    let scratch = with_release();
    let ran = install(&scratch);
    assert_eq!(ran.code, 0, "{}", ran.out);
    assert_eq!(scratch.read("runner/varscope/bin/varscope"), "released");
    assert!(scratch.read("path").ends_with("runner/varscope/bin\n"));
}

#[test]
fn the_action_rejects_an_archive_with_a_wrong_or_missing_checksum() {
    for checksums in [format!("{}  {ARCHIVE}\n", "0".repeat(64)), String::new()] {
        let scratch = with_release();
        scratch.write("release/SHA256SUMS", checksums);

        let ran = install(&scratch);
        assert_eq!(ran.code, 1);
        assert!(ran.out.contains("does not match"), "{}", ran.out);
        assert!(!scratch.path("runner/varscope/bin/varscope").exists());
    }
}
