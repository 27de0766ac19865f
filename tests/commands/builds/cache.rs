//! A build runs again only if its inputs or its program have changed.

use super::{SITE, add_program, overlays, store};
use crate::support::Scratch;

/// Installs a stand-in for kustomize whose Cluster has a new, invalid site on every run.
fn add_kustomize(scratch: &Scratch, version: &str) {
    let cluster = store("run-$$-$RANDOM");
    let body = format!("[ $1 = version ] && echo {version} && exit\ncat <<END\n{cluster}END");
    add_program(scratch, "kustomize", &body);
}

/// The findings of the two overlays, in order.
fn check(scratch: &Scratch, options: &str) -> [String; 2] {
    let line = format!("PATH=$PWD/bin:$PATH varscope check --format short {options} r");
    let printed = scratch.shell(&line).out;
    ["`r/a`", "`r/b`"].map(|build| {
        let finding = printed
            .lines()
            .find(|line| line.contains(build) && line.contains("run-"));
        finding.unwrap_or_else(|| panic!("{printed}")).to_owned()
    })
}

#[test]
fn only_the_builds_that_an_edit_touches_run_again() {
    let scratch = overlays(SITE);
    add_kustomize(&scratch, "v1");
    let first = check(&scratch, "");
    assert_eq!(check(&scratch, ""), first);

    let overlay = scratch.read("r/a/kustomization.yaml");
    scratch.write(
        "r/a/kustomization.yaml",
        format!("{overlay}namespace: north\n"),
    );
    let edited = check(&scratch, "");
    assert_ne!(edited[0], first[0]);
    assert_eq!(edited[1], first[1]);

    add_kustomize(&scratch, "v2");
    assert_ne!(check(&scratch, "")[1], first[1]);
}

#[test]
fn no_cache_neither_reads_nor_writes_the_cache() {
    let scratch = overlays(SITE);
    add_kustomize(&scratch, "v1");
    check(&scratch, "--no-cache");
    assert!(!scratch.path(".cache").exists());
    assert_ne!(check(&scratch, ""), check(&scratch, "--no-cache"));
}

#[test]
fn diff_builds_what_has_not_changed_once_for_both_sides() {
    let scratch = overlays(SITE);
    add_kustomize(&scratch, "v1");
    scratch.commit();
    let ran = scratch.shell("PATH=$PWD/bin:$PATH varscope diff --no-cache --base HEAD r");
    assert!(ran.code == 0 && !ran.out.contains("run-"), "{}", ran.out);
}
