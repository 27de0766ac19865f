// Command oracle answers templates with Go's text/template and sprig, as Cluster API runs them.
//
// Its argument names the JSON data. It writes the signature of each sprig function on one line,
// and then one answer for each JSON string on standard input.
package main

import (
	"bufio"
	"encoding/json"
	"io"
	"log"
	"os"
	"reflect"
	"sort"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig"
)

type object = map[string]any

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// pin fixes what Go leaves to chance: the order of a map, and the spare room behind a slice.
func pin(functions template.FuncMap) {
	keys := functions["keys"].(func(...object) []string)
	sortedKeys := func(maps ...object) []string {
		all := []string{}
		for _, one := range maps {
			some := keys(one)
			sort.Strings(some)
			all = append(all, some...)
		}
		return all
	}
	functions["keys"] = sortedKeys
	functions["values"] = func(one object) []any {
		values := []any{}
		for _, key := range sortedKeys(one) {
			values = append(values, one[key])
		}
		return values
	}
	slice := functions["mustSlice"].(func(any, ...any) (any, error))
	functions["slice"] = func(list any, bounds ...any) (any, error) {
		if value := reflect.ValueOf(list); value.Kind() == reflect.Slice {
			list = value.Slice3(0, value.Len(), value.Len()).Interface()
		}
		return slice(list, bounds...)
	}
	functions["mustSlice"] = functions["slice"]
}

func signatures(functions template.FuncMap) map[string][]string {
	all := map[string][]string{}
	for name, function := range functions {
		signature := reflect.TypeOf(function)
		all[name] = []string{}
		for parameter := range signature.NumIn() {
			all[name] = append(all[name], strings.Replace(signature.In(parameter).String(), "[]", "...", 1))
		}
	}
	return all
}

func answer(text string, functions template.FuncMap, dataText []byte) object {
	// Registering only the functions that the text may name is many times faster.
	named := template.FuncMap{}
	for name, function := range functions {
		if strings.Contains(text, name) {
			named[name] = function
		}
	}
	parsed, err := template.New("tpl").Funcs(named).Parse(text)
	if err != nil {
		return object{"template": text, "fails": "parse", "error": err.Error()}
	}
	var data object
	must(json.Unmarshal(dataText, &data))
	var output strings.Builder
	if err := parsed.Execute(&output, data); err != nil {
		return object{"template": text, "fails": "run", "error": err.Error()}
	}
	return object{"template": text, "output": output.String()}
}

func main() {
	dataText, err := os.ReadFile(os.Args[1])
	must(err)
	functions := sprig.HermeticTxtFuncMap()
	out := bufio.NewWriter(os.Stdout)
	encoder, decoder := json.NewEncoder(out), json.NewDecoder(os.Stdin)
	must(encoder.Encode(signatures(functions)))
	pin(functions)
	for {
		var text string
		if err := decoder.Decode(&text); err == io.EOF {
			break
		} else {
			must(err)
		}
		must(encoder.Encode(answer(text, functions, dataText)))
	}
	must(out.Flush())
}
