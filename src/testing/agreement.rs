//! Runs every fixture through `check`, `diff`, `render`, the library and the editor, with its documents in two orders.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use clap::Parser;
use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value as Json, json};

use super::{completed, in_repository};
use crate::ClusterClass;
use crate::analysis::Settings;
use crate::cli::{Cli, Console};

/// Each finding as `severity[rule]`, sorted.
type Verdict = Vec<String>;

#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The exit code, the results and the other output.
fn run(command: &str, paths: &[&Path]) -> (u8, String, String) {
    let (out, err) = (Captured::default(), Captured::default());
    let mut console = Console::new(
        (Box::new(out.clone()), false),
        (Box::new(err.clone()), false),
    );
    let words = command
        .split(' ')
        .chain(["--no-config"])
        .chain(paths.iter().map(|path| path.to_str().unwrap()));
    let status = Cli::parse_from(["varscope"].into_iter().chain(words)).run(&mut console);
    let text = |captured: Captured| String::from_utf8(captured.0.lock().unwrap().clone()).unwrap();
    (status as u8, text(out), text(err))
}

fn sorted(findings: impl Iterator<Item = String>) -> Verdict {
    let mut verdict: Verdict = findings.collect();
    verdict.sort();
    verdict
}

fn check(folder: &Path) -> Verdict {
    let report: Json = serde_json::from_str(&run("check --format json", &[folder]).1).unwrap();
    let show = |it: &Json| {
        format!(
            "{}[{}]",
            it["severity"].as_str().unwrap(),
            it["rule"].as_str().unwrap()
        )
    };
    sorted(report["diagnostics"].as_array().unwrap().iter().map(show))
}

/// With the last file open, and the others on disk.
fn editor(folder: &Path, open: &Path) -> Verdict {
    let (client, server) = Connection::memory();
    let uri = |path: &Path| format!("file://{}", path.display());
    let notify = |method: &str, params| {
        client
            .sender
            .send(Notification::new(method.into(), params).into())
            .unwrap()
    };
    std::thread::scope(|scope| {
        let pool = crate::analysis::thread_pool(Some(1)).unwrap();
        scope.spawn(move || {
            pool.install(|| drop(crate::lsp::serve(server, &|_| Ok(Settings::default()))))
        });
        let start = json!({"capabilities": {}, "workspaceFolders": [{"uri": uri(folder), "name": "fixture"}]});
        client
            .sender
            .send(Request::new(1.into(), "initialize".into(), start).into())
            .unwrap();
        notify("initialized", json!({}));
        let text = std::fs::read_to_string(open).unwrap();
        let document = json!({"uri": uri(open), "languageId": "yaml", "version": 7, "text": text});
        notify("textDocument/didOpen", json!({"textDocument": document}));

        // Files are told in the order of their names, so the open one ends its report.
        let mut shown = std::collections::BTreeMap::new();
        for message in &client.receiver {
            let Message::Notification(Notification { method, params }) = message else {
                continue;
            };
            if method == "textDocument/publishDiagnostics" {
                shown.insert(
                    params["uri"].to_string(),
                    params["diagnostics"].as_array().unwrap().clone(),
                );
                if params["version"] == 7 {
                    break;
                }
            }
        }
        notify("exit", Json::Null);
        let severity =
            |it: &Json| ["error", "warning", "note"][it["severity"].as_u64().unwrap() as usize - 1];
        sorted(
            shown
                .values()
                .flatten()
                .map(|it| format!("{}[{}]", severity(it), it["code"].as_str().unwrap())),
        )
    })
}

fn assert_agreement(name: &str, documents: &[&str]) -> Verdict {
    let scratch = tempfile::tempdir().unwrap();
    let [folder, before] =
        ["new", "old"].map(|name| scratch.path().canonicalize().unwrap().join(name));
    let files = [folder.join("a.yaml"), folder.join("b.yaml")];
    [&folder, &before]
        .into_iter()
        .for_each(|folder| std::fs::create_dir(folder).unwrap());
    let text = documents.join("\n---\n") + "\n";
    std::fs::write(&files[0], &text).unwrap();
    std::fs::write(&files[1], "# nothing\n").unwrap();

    let verdict = check(&folder);
    assert_eq!(editor(&folder, &files[1]), verdict, "the editor on {name}");
    let Ok(class) = ClusterClass::parse("a.yaml", &text) else {
        return verdict;
    };
    let of_library = class
        .validate()
        .into_iter()
        .map(|it| format!("{}[{}]", it.severity(), it.rule()));
    assert_eq!(sorted(of_library), verdict, "the library on {name}");

    let has_error = verdict.iter().any(|finding| finding.starts_with("error"));
    assert_eq!(
        run("diff", &[&before, &folder]).0 == 1,
        has_error,
        "`diff` on {name}: {verdict:?}"
    );

    let (code, _, told) = run("render", &[&folder]);
    let heads = told
        .lines()
        .filter_map(|line| line.split_once("]: "))
        .filter(|(head, _)| !head.contains(' '));
    let told: Vec<String> = heads.map(|(head, _)| format!("{head}]")).collect();
    assert!(
        told.iter().all(|finding| verdict.contains(finding)),
        "`render` on {name}: {told:?}, but {verdict:?}"
    );
    assert!(
        code != 1 || !told.is_empty(),
        "`render` fails on {name} without a finding"
    );
    verdict
}

#[test]
fn every_command_gives_the_same_verdict_on_every_fixture_in_two_orders() {
    let fixtures = std::fs::read_dir(in_repository("testdata/rules"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut with_errors = 0;
    for path in fixtures {
        let text = completed(&std::fs::read_to_string(&path).unwrap());
        let mut documents: Vec<&str> = text.trim_end().split("\n---\n").collect();
        let name = path.display().to_string();
        let verdict = assert_agreement(&name, &documents);
        documents.reverse();
        assert_eq!(
            assert_agreement(&name, &documents),
            verdict,
            "the other order of {name}"
        );
        with_errors += usize::from(verdict.iter().any(|finding| finding.starts_with("error")));
    }
    assert!(with_errors > 30);
}
