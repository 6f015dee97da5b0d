//! Holds the cases in `examples/cases` to what users will copy them for.

use std::path::Path;

use super::lint::examine_text;
use super::lint::patch::examine_patch;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::model::case::hunt::HuntFile;
use crate::protocol::attack::Attack;
use crate::protocol::workflow::Workflow;
use crate::sandbox::patch::test_in_process;

#[test]
fn each_example_keys_every_task_with_current_techniques_and_lints_clean() {
    let (workflow, attack) = (Workflow::built_in(), Attack::built_in());
    for name in ["clinic-insider.yaml", "freight-portal.yaml", "grants-tenant.yaml"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/cases").join(name);
        let hunt = open_document(&path, MIB).unwrap().yaml::<HuntFile>().unwrap().check(&workflow).unwrap();
        assert_eq!(hunt.key.len(), workflow.tasks.len(), "{name}");
        for id in hunt.key["ttps"].texts().into_iter().chain(hunt.tolerated["ttps"].texts()) {
            assert!(attack.techniques.objects.contains_key(id) && attack.techniques.current(id) == id, "{id}");
        }
        let mut examination = examine_text(&hunt, &workflow, &attack);
        examine_patch(&mut examination, &hunt, |code, tests| {
            Ok(test_in_process(code, &tests.function, &tests.works, &tests.closed))
        })
        .unwrap();
        assert_eq!(examination.findings, [], "{name}");
    }
}
