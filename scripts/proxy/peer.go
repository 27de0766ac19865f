// The proxy's peers in Go's net/http, which is what Cluster API and its extensions use.
//
//	peer extension ADDRESS CERT KEY     answers each hook with the body that it got
//	peer post CA URL FILE               prints the status and the answer
//	peer latency CA DIRECT PROXY ROUNDS FILE...
//	peer load CA PROXY CONNECTIONS REQUESTS FILE...
package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// A connection of the load is replaced this often, so that a new certificate is met.
const requestsPerConnection = 200

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func emit(value any) {
	fmt.Println(string(must(json.Marshal(value))))
}

func extension(address, cert, key string) {
	listener := must(net.Listen("tcp", address))
	emit(listener.Addr().String())
	log.Fatal(http.ServeTLS(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		// A measured call gets a short answer that shows whose it is, and what arrived.
		if id := r.Header.Get("Call-Id"); id != "" {
			fmt.Fprintf(w, `{"status":"Success","message":"%s %08x"}`, id, crc32.ChecksumIEEE(body))
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"status": "Success", "path": r.RequestURI, "got": string(body)})
	}), cert, key))
}

func newClient(ca string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(ca)))
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	return &http.Client{Transport: transport, Timeout: 30 * time.Second}
}

func post(client *http.Client, url, id string, body []byte) (*http.Response, string, error) {
	request := must(http.NewRequest(http.MethodPost, url, bytes.NewReader(body)))
	if id != "" {
		request.Header.Set("Call-Id", id)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response, string(answer), err
}

// A request, with the checksum of the file FILE.filtered, which is what the extension must get from the proxy.
type sample struct {
	body     []byte
	filtered uint32
}

func readSamples(files []string) (samples []sample) {
	for _, file := range files {
		samples = append(samples, sample{must(os.ReadFile(file)), crc32.ChecksumIEEE(must(os.ReadFile(file + ".filtered")))})
	}
	return samples
}

func call(client *http.Client, url string, id int, body []byte, expected uint32) (*http.Response, error) {
	response, answer, err := post(client, url, strconv.Itoa(id), body)
	if err == nil && answer != fmt.Sprintf(`{"status":"Success","message":"%d %08x"}`, id, expected) {
		err = fmt.Errorf("wrong answer: %s", answer)
	}
	return response, err
}

// Prints pairs of milliseconds, direct and through the proxy. The two take turns, so a slow spell hits both.
func latency(ca, direct, proxy string, rounds int, samples []sample) {
	client := newClient(ca)
	// The proxy speaks HTTP/1.1, so the direct calls do too.
	client.Transport.(*http.Transport).ForceAttemptHTTP2 = false
	timed := func(url string, body []byte, expected uint32) float64 {
		start := time.Now()
		must(call(client, url, 1, body, expected))
		return time.Since(start).Seconds() * 1000
	}
	var pairs [][2]float64
	for round := 0; round <= rounds; round++ {
		for _, it := range samples {
			pairs = append(pairs, [2]float64{timed(direct, it.body, crc32.ChecksumIEEE(it.body)), timed(proxy, it.body, it.filtered)})
		}
	}
	// The first round opens the connections.
	emit(pairs[len(samples):])
}

// Prints a line at each tenth, and then the totals. Nothing is sent twice.
func load(ca, proxy string, connections, requests int, samples []sample) {
	var next, answered atomic.Int64
	var certificates sync.Map
	var workers sync.WaitGroup
	for worker := 0; worker < connections; worker++ {
		workers.Add(1)
		go func(client *http.Client, sent int) {
			defer workers.Done()
			for id := int(next.Add(1)); id <= requests; id = int(next.Add(1)) {
				it := samples[id%len(samples)]
				if response, err := call(client, proxy, id, it.body, it.filtered); err != nil {
					log.Print(err)
				} else {
					answered.Add(1)
					certificates.Store(response.TLS.PeerCertificates[0].SerialNumber.String(), true)
				}
				if sent++; sent%requestsPerConnection == 0 {
					client.CloseIdleConnections()
				}
				if id%(requests/10) == 0 {
					emit(map[string]int{"tenth": id / (requests / 10)})
				}
			}
		}(newClient(ca), worker*3)
	}
	workers.Wait()
	seen := 0
	certificates.Range(func(_, _ any) bool { seen++; return true })
	emit(map[string]int{"answered": int(answered.Load()), "certificates": seen})
}

func main() {
	arguments := os.Args[2:]
	number := func(index int) int { return must(strconv.Atoi(arguments[index])) }
	switch os.Args[1] {
	case "extension":
		extension(arguments[0], arguments[1], arguments[2])
	case "post":
		response, answer, err := post(newClient(arguments[0]), arguments[1], "", must(os.ReadFile(arguments[2])))
		fmt.Printf("%s\n%d", answer, must(response, err).StatusCode)
	case "latency":
		latency(arguments[0], arguments[1], arguments[2], number(3), readSamples(arguments[4:]))
	case "load":
		load(arguments[0], arguments[1], number(2), number(3), readSamples(arguments[4:]))
	default:
		log.Fatal("unknown command")
	}
}
