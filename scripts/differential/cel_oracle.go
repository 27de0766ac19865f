// Says what Kubernetes makes of CEL expressions. cel.py runs it.
//
// Its argument is a JSON file with a `schema` and a `value`. Each line of its input is a rule or a message expression.
// For each it prints a line of JSON: `refused`, or else the estimated `cost` and the `result`, which is null on a failure
// and over the budget.
package main

import (
	"bufio"
	"encoding/json"
	"os"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	typed "k8s.io/apimachinery/pkg/util/json"
	limits "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

// A rule that may cost more is refused, and so never runs.
const budget = 10_000_000

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	var subject struct {
		Schema v1.JSONSchemaProps `json:"schema"`
		Value  map[string]any     `json:"value"`
	}
	must(0, typed.Unmarshal(must(os.ReadFile(os.Args[1])), &subject))
	var internal apiextensions.JSONSchemaProps
	must(0, v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&subject.Schema, &internal, nil))
	structural := must(schema.NewStructural(&internal))
	declared := model.SchemaDeclType(structural, false)
	libraries := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	compile := func(rule v1.ValidationRule) cel.CompilationResult {
		structural.XValidations = v1.ValidationRules{rule}
		return must(cel.Compile(structural, declared, limits.PerCallLimit, libraries, cel.NewExpressionsEnvLoader()))[0]
	}

	lines, out := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	for lines.Scan() {
		compiled := compile(v1.ValidationRule{Rule: lines.Text()})
		program, cost, cause := compiled.Program, compiled.MaxCost, compiled.Error
		if program == nil {
			compiled = compile(v1.ValidationRule{Rule: "true", MessageExpression: lines.Text()})
			program, cost = compiled.MessageExpression, compiled.MessageExpressionMaxCost
		}
		if program == nil {
			must(0, out.Encode(map[string]any{"refused": cause.Detail}))
			continue
		}
		var result any
		if cost <= budget {
			if value, _, err := program.Eval(map[string]any{"self": cel.UnstructuredToVal(subject.Value, structural)}); err == nil {
				result = value.Value()
			}
		}
		must(0, out.Encode(map[string]any{"cost": cost, "result": result}))
	}
}
