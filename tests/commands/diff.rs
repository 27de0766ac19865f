//! `diff` on the example class, with one edit at a time.

use crate::support::{Scratch, edited, example};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

/// The exit code and the JSON for two classes, with `store-1` and a copy named `store-9` on both sides.
fn diff(old: &str, new: &str) -> (i32, Value) {
    let cluster = example("shop/store-1.yaml");
    let scratch = Scratch::new();
    scratch
        .write("old.yaml", old)
        .write("new.yaml", new)
        .write("fleet/1.yaml", &cluster)
        .write("fleet/9.yaml", cluster.replace("store-1", "store-9"));
    let ran = scratch.run("diff --format json old.yaml new.yaml --with fleet");
    (ran.code, ran.json())
}

fn diff_of_edit(from: &str, to: &str) -> (i32, Value) {
    diff(
        &example("shop/class.yaml"),
        &edited(&example("shop/class.yaml"), from, to),
    )
}

fn breaking(notices: &Value) -> Vec<&str> {
    notices
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["breaking"] == true)
        .filter_map(|it| it["message"].as_str())
        .collect()
}

#[test]
fn a_changed_default_may_roll_every_machine() {
    let old = edited(
        &example("shop/class.yaml"),
        "{{ .site }}/node",
        "{{ .gpuDriver }}/{{ .builtin.cluster.name }}",
    );
    let (code, found) = diff(&old, &edited(&old, "default: r550", "default: r570"));
    let groups = [
        "controlPlane",
        "machineDeployment/train",
        "machineDeployment/web",
    ];
    assert_eq!(
        (code, &found["rollouts"]),
        (
            0,
            &json!([{"clusters": ["store-1", "store-9"], "rolls": [], "mayRoll": groups, "deletes": []}])
        )
    );
    assert_eq!(
        found["classes"][0]["message"],
        "`gpuDriver` changes its default from \"r550\" to \"r570\""
    );
    let image = json!([{"path": "/spec/template/spec/image", "old": "r550/<cluster>-v1.34.0", "new": "r570/<cluster>-v1.34.0", "patch": "machines", "file": "new.yaml", "line": 71}]);
    assert_eq!(
        (
            &found["changes"][0]["fields"],
            found["changes"][0]["clusters"].as_array().map(Vec::len)
        ),
        (&image, Some(2))
    );
}

#[test]
fn a_new_enabled_if_removes_a_field() {
    let (code, found) = diff_of_edit(
        "  - name: gpu\n",
        "  - name: gpu\n    enabledIf: '{{ eq .site \"porto\" }}'\n",
    );
    assert_eq!(
        found["changes"][0]["fields"],
        json!([{"path": "/spec/template/spec/preKubeadmCommands/1", "old": "install-driver r550", "patch": "gpu", "file": "old.yaml", "line": 83}])
    );
    assert_eq!(
        (code, &found["rollouts"][0]["rolls"]),
        (0, &json!(["machineDeployment/train"]))
    );
}

#[test]
fn a_narrowed_scope_strands_an_override() {
    let (code, found) = diff_of_edit("  - name: cores\n", "  - name: cores\n    scope: cluster\n");
    assert_eq!(
        (code, breaking(&found["problems"])),
        (
            1,
            vec!["MachineDeployment `train` overrides `cores` outside its scope"]
        )
    );
    assert_eq!(
        found["problems"][0]["clusters"],
        json!(["store-1", "store-9"])
    );
    assert!(
        breaking(&found["classes"])[0].contains("can no longer be overridden on `controlPlane`")
    );
}

#[test]
fn a_reordered_file_and_an_inferred_tag_change_nothing() {
    let class = example("shop/class.yaml");
    let (start, end) = (
        class.find("  - name: site\n    required").unwrap(),
        class.find("  - name: cores").unwrap(),
    );
    let moved = edited(
        &format!("{}{}", &class[..start], &class[end..]),
        "  patches:\n",
        &format!("{}  patches:\n", &class[start..end]),
    );
    let reordered: Vec<&str> = moved.rsplit("---\n").collect();
    let quiet = json!({"breaks": false, "classes": [], "problems": [], "changes": [], "rollouts": [], "compared": 2, "notCompared": [], "notes": []});
    assert_eq!(diff(&class, &reordered.join("---\n")), (0, quiet));
    assert_eq!(
        diff_of_edit(
            "  - name: gpuDriver\n",
            "  - name: gpuDriver\n    scope: machineDeployment:gpu\n"
        )
        .0,
        0
    );
}

#[test]
fn breaking_changes_to_the_class_are_listed() {
    for (from, to, expected) in [
        (
            "[oslo, porto]",
            "[oslo]",
            "`site` no longer accepts \"porto\"",
        ),
        ("minimum: 2", "minimum: 3", "`cores` now has `minimum: 3`"),
        (
            "type: string\n        description: The driver",
            "type: boolean\n        description: The driver",
            "`gpuDriver` changes its type from string to boolean",
        ),
        (
            "  patches:\n",
            "  - {name: rack, required: true, schema: {openAPIV3Schema: {type: string}}}\n  patches:\n",
            "variable `rack` is added, and every Cluster must set it",
        ),
        (
            "- name: gpuDriver\n",
            "- name: driver\n",
            "variable `gpuDriver` is removed",
        ),
        (
            "- class: general",
            "- class: plain",
            "worker class `machineDeployment:general` is removed",
        ),
        (
            "kind: KubeadmControlPlaneTemplate, name",
            "kind: OtherTemplate, name",
            "`controlPlane` cannot change its template from",
        ),
    ] {
        let (code, found) = diff_of_edit(from, to);
        assert!(
            code == 1
                && breaking(&found["classes"])
                    .iter()
                    .any(|it| it.starts_with(expected)),
            "{expected}: {found}"
        );
    }
    assert_eq!(diff_of_edit("minimum: 2", "minimum: 1").0, 0);
}

#[test]
fn an_immutable_field_breaks_only_an_object_that_is_updated_in_place() {
    let crd = |kind: &str, field: &str| {
        let frozen = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "it is immutable"}]});
        let spec = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {field: frozen}});
        let version = json!({"name": "v1beta2", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
        let spec = json!({"group": "infrastructure.cluster.x-k8s.io", "names": {"kind": kind}, "versions": [version]});
        format!(
            "---\n{}\n",
            json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec})
        )
    };
    let old = example("shop/class.yaml")
        + &crd("MetalCluster", "loadBalancer")
        + &crd("MetalMachine", "secureBoot");
    let (code, found) = diff(
        &old,
        &edited(&old, "loadBalancer: internal", "loadBalancer: public"),
    );
    let expected = "`infrastructureCluster` is updated in place, and its `spec.loadBalancer` fails a validation rule: it is immutable";
    assert_eq!(
        (code, breaking(&found["problems"]), &found["rollouts"]),
        (1, vec![expected], &json!([]))
    );
    assert_eq!(
        diff(
            &old,
            &edited(&old, "secureBoot: \"on\"", "secureBoot: \"off\"")
        )
        .0,
        0
    );
}

#[test]
fn a_new_version_rolls_each_group_and_a_new_failure_breaks() {
    let scratch = Scratch::new();
    scratch
        .write("old/c.yaml", example("shop/store-1.yaml"))
        .write(
            "new/c.yaml",
            edited(&example("shop/store-1.yaml"), "v1.34.0", "v1.35.0"),
        );
    let found = scratch
        .run("diff --format json old new --with examples/shop/class.yaml")
        .json();
    assert_eq!(
        found["rollouts"][0]["rolls"].as_array().map(Vec::len),
        Some(3)
    );
    let (code, found) = diff_of_edit("        default: r550\n", "");
    assert_eq!(
        (code, breaking(&found["problems"])),
        (
            1,
            vec![
                "for Cluster `store-1` and 1 other, patch `gpu` prints `<no value>` instead of `gpuDriver`"
            ]
        )
    );
}

/// The text for one edit of `store-1`.
fn plan_for(from: &str, to: &str, options: &str) -> (i32, String) {
    let scratch = Scratch::new();
    scratch.write("new.yaml", edited(&example("shop/store-1.yaml"), from, to));
    let ran = scratch.run(&format!(
        "diff examples/shop/store-1.yaml new.yaml --with examples/shop/class.yaml{options}"
    ));
    (ran.code, ran.out)
}

#[test]
fn each_edit_of_a_cluster_has_its_effect() {
    let web = "        class: general\n";
    let with = |more: &str| format!("{web}        {more}\n");
    for (from, to, code, words) in [
        (
            "v1.34.0",
            "v1.33.9".to_owned(),
            1,
            "the version cannot go down",
        ),
        (
            "v1.34.0",
            "v1.36.0-rc.1".to_owned(),
            1,
            "cannot skip a minor",
        ),
        (
            "name: web",
            "name: shelf".to_owned(),
            0,
            "deletes `machineDeployment/web`",
        ),
        (
            web,
            with("failureDomain: north"),
            0,
            "rolls `machineDeployment/web`",
        ),
        (
            web,
            with("rollout: {after: '2030-01-01T00:00:00Z'}"),
            0,
            "rolls `machineDeployment/web`",
        ),
        (
            web,
            with("minReadySeconds: 5"),
            0,
            "0 breaking changes; machines roll in 0 of 1 Cluster\n",
        ),
        (
            web,
            with("healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}"),
            0,
            "/healthCheck` of Cluster",
        ),
    ] {
        let (ran, text) = plan_for(from, &to, "");
        assert!(ran == code && text.contains(words), "{to}: {text}");
    }
    let denied = [with("failureDomain: north"), with("minReadySeconds: 5")]
        .map(|to| plan_for(web, &to, " --deny-rolls").0);
    assert_eq!(denied, [1, 0]);
    assert!(
        plan_for("v1.34.0", "v1.33.9", " --format github")
            .1
            .starts_with("::error title=varscope diff,file=new.yaml")
    );
}

#[test]
fn what_was_not_compared_is_never_no_changes() {
    let ran = Scratch::new().run("diff examples/shop/store-1.yaml examples/shop/store-1.yaml");
    assert!(
        ran.out.contains("its class is not among the inputs") && !ran.out.contains("no changes"),
        "{}",
        ran.out
    );
}

#[test]
fn a_change_of_a_template_reaches_only_the_clusters_that_do_not_overrule_it() {
    let class = |seconds: u32| {
        let deletion = format!(
            "machineTemplate: {{spec: {{deletion: {{nodeDrainTimeoutSeconds: {seconds}}}}}}}"
        );
        edited(
            &example("shop/class.yaml"),
            "{kubeadmConfigSpec:",
            &format!("{{{deletion}, kubeadmConfigSpec:"),
        )
    };
    let named = |name: &str| example("shop/store-1.yaml").replace("store-1", name);
    let own = "    controlPlane: {deletion: {nodeDrainTimeoutSeconds: 5}}\n    workers:";
    let scratch = Scratch::new();
    scratch
        .write("old.yaml", class(10))
        .write("new.yaml", class(20));
    scratch.write(
        "fleet.yaml",
        [
            named("a"),
            edited(&named("b"), "    workers:", own),
            named("c"),
        ]
        .join("---\n"),
    );
    let found = scratch
        .run("diff --format json old.yaml new.yaml --with fleet.yaml")
        .json();
    let affected = json!([{"name": "a", "targets": ["controlPlane"]}, {"name": "c", "targets": ["controlPlane"]}]);
    assert_eq!(
        (
            &found["changes"][0]["clusters"],
            found["changes"].as_array().map(Vec::len)
        ),
        (&affected, Some(1))
    );
}

#[test]
fn namesakes_are_paired_by_identity() {
    let named = edited(
        &example("shop/store-1.yaml"),
        "name: store-1",
        "name: ${NAME}",
    );
    let scratch = Scratch::new();
    scratch
        .write("old/b.yaml", &named)
        .write("new/b.yaml", &named)
        .write("new/a.yaml", edited(&named, "v1.34.0", "v1.30.0"));
    let found = scratch
        .run("diff --format json old new --with examples/shop/class.yaml")
        .json();
    assert_eq!(
        (&found["breaks"], &found["rollouts"], &found["compared"]),
        (&json!(false), &json!([]), &json!(1))
    );
}

#[test]
fn a_cluster_is_paired_wherever_its_metadata_stands_and_a_broken_one_with_nothing() {
    let cluster = example("shop/store-1.yaml");
    let (start, rest) = cluster.split_at(cluster.find("metadata:").unwrap());
    let (metadata, spec) = rest.split_at(rest.find("spec:").unwrap());
    let outcome = |old: String| {
        let scratch = Scratch::new();
        scratch
            .write("old/a.yaml", old)
            .write("new/a.yaml", &cluster);
        let found = scratch
            .run("diff --format json old new --with examples/shop/class.yaml")
            .json();
        (
            found["compared"].clone(),
            found["notes"].clone(),
            found["rollouts"].clone(),
        )
    };
    assert_eq!(
        outcome([start, spec, metadata].concat()),
        (json!(1), json!([]), json!([]))
    );
    assert_eq!(
        outcome(format!("{cluster}  broken: [\n")),
        (json!(0), json!([]), json!([]))
    );
}

#[test]
fn a_class_alone_names_what_rolls_and_shows_a_cluster() {
    let scratch = Scratch::new();
    scratch.write(
        "new.yaml",
        edited(
            &example("shop/class.yaml"),
            "  - name: gpu\n",
            "  - name: gpu\n    enabledIf: '{{ eq .site \"oslo\" }}'\n",
        ),
    );
    let ran = scratch.run("diff --deny-rolls examples/shop/class.yaml new.yaml");
    let words = [
        "patch `gpu`, which reaches `machineDeployment:gpu`, has changed",
        "roll with `site` = \"porto\"",
        "# kind: Cluster",
    ];
    assert!(
        ran.code == 1 && words.iter().all(|it| ran.out.contains(it)),
        "{}",
        ran.out
    );
}

#[test]
fn an_inserted_item_is_one_line_and_a_comment_has_a_limit() {
    let many: Vec<String> = (0..900).map(|number| format!("{number:0>900}")).collect();
    let commands = |items: &[String]| {
        edited(
            &example("shop/class.yaml"),
            "preKubeadmCommands: [",
            &format!(
                "preKubeadmCommands: [{}",
                items
                    .iter()
                    .map(|it| format!("'{it}', "))
                    .collect::<String>()
            ),
        )
    };
    let (_, found) = diff(&commands(&many[1..3]), &commands(&many[..3]));
    assert_eq!(
        found["changes"][0]["fields"].as_array().map(Vec::len),
        Some(1)
    );
    let scratch = Scratch::new();
    let ran = scratch
        .write("new.yaml", commands(&many))
        .run("diff --format markdown examples/shop/class.yaml new.yaml --with examples/shop/store-1.yaml");
    assert!(
        ran.out.len() < 65_000 && ran.out.contains("more lines"),
        "{}",
        ran.out.len()
    );
}

#[test]
fn a_base_that_cannot_be_read_is_named() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .run("diff --base HEAD")
            .err
            .contains("needs a git repository")
    );
    let commit = "git -c user.name=a -c user.email=a@example.com commit --quiet --allow-empty -m";
    scratch.shell(&format!(
        "git init --quiet; git add .; {commit} one; {commit} two; git clone --quiet --depth 1 file://$PWD copy"
    ));
    for (line, words) in [
        (
            "varscope diff --base nowhere",
            "knows no revision `nowhere`",
        ),
        ("cd copy; varscope diff --base HEAD~1", "shallow clone"),
    ] {
        let ran = scratch.shell(line);
        assert!(ran.code == 2 && ran.out.contains(words), "{}", ran.out);
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/action/diff.sh");
    let ran = scratch.shell(&format!("cd copy/examples; rm shop/store-1.yaml; PATHS=shop ARGUMENTS=--deny-rolls BASE=HEAD GITHUB_STEP_SUMMARY=../../summary bash {script}"));
    assert!(
        ran.code == 1
            && scratch
                .read("summary")
                .contains("Cluster `store-1`: deletes `controlPlane`"),
        "{}",
        ran.out
    );
}
