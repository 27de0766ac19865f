//! The opening lines that the examples of kro's rules share.

/// Builds a rule's example, in the form of a diff, from the lines that follow `spec.schema.kind`.
macro_rules! example {
    ($rest:literal) => {
        concat!(
            " apiVersion: kro.run/v1alpha1\n",
            " kind: ResourceGraphDefinition\n",
            " metadata: {name: site}\n",
            " spec:\n",
            "   schema:\n",
            "     apiVersion: v1alpha1\n",
            "     kind: Site",
            $rest
        )
    };
}

pub(super) use example;
