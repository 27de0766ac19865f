//! Prints what is wrong with a class.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string("examples/shop/class.yaml")?;
    let class = varscope::ClusterClass::parse("class.yaml", &text)?;
    assert!(class.validate().is_empty());

    let misspelt =
        varscope::ClusterClass::parse("class.yaml", &text.replace(".gpuDriver", ".gpuDiver"))?;
    let findings = misspelt.validate();
    println!("{}", findings[0]);
    assert_eq!(findings[0].rule(), "variable-undefined");
    assert_eq!(findings[0].help(), Some("did you mean `gpuDriver`?"));
    Ok(())
}
