//! Prints what is wrong with a class.

use std::error::Error;
use std::fs;

use varscope::ClusterClass;

fn main() -> Result<(), Box<dyn Error>> {
    let text = fs::read_to_string("examples/shop/class.yaml")?;
    let class = ClusterClass::parse("class.yaml", &text)?;
    assert!(class.validate().is_empty());

    // A class with a misspelt variable still parses. The mistake is a finding.
    let misspelt = text.replace(".gpuDriver", ".gpuDiver");
    let findings = ClusterClass::parse("class.yaml", &misspelt)?.validate();
    println!("{}", findings[0]);

    assert_eq!(findings[0].rule(), "variable-undefined");
    assert_eq!(findings[0].help(), Some("did you mean `gpuDriver`?"));
    Ok(())
}
