//! The opening lines that the examples of Crossplane's rules share.

/// Builds a rule's example, in the form of a diff: an XRD, and a Composition for it.
///
/// The arguments are the XRD's scope, optionally more lines for the schema of its `spec`, and the
/// lines of the Composition that follow its `mode`.
macro_rules! example {
    ($scope:literal, $composition:literal) => {
        example!($scope, "", $composition)
    };
    ($scope:literal, $spec_schema:literal, $composition:literal) => {
        concat!(
            " apiVersion: apiextensions.crossplane.io/v2\n",
            " kind: CompositeResourceDefinition\n",
            " metadata: {name: sites.example.org}\n",
            " spec:\n",
            "   scope: ",
            $scope,
            "\n",
            "   group: example.org\n",
            "   names: {kind: Site, plural: sites}\n",
            "   versions:\n",
            "     - name: v1\n",
            "       served: true\n",
            "       referenceable: true\n",
            "       schema:\n",
            "         openAPIV3Schema:\n",
            "           properties:\n",
            "             status: {properties: {url: {type: string}}}\n",
            "             spec:\n",
            "               properties:\n",
            "                 title: {type: string}\n",
            $spec_schema,
            " ---\n",
            " apiVersion: apiextensions.crossplane.io/v1\n",
            " kind: Composition\n",
            " metadata: {name: site}\n",
            " spec:\n",
            "   compositeTypeRef: {apiVersion: example.org/v1, kind: Site}\n",
            "   mode: Pipeline",
            $composition
        )
    };
}

pub(super) use example;
