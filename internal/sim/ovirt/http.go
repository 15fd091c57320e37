package ovirt

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/google/uuid"
)

const (
	apiPath    = "/ovirt-engine/api"
	tokenPath  = "/ovirt-engine/sso/oauth/token"
	logoutPath = "/ovirt-engine/services/sso-logout"
	caPath     = "/ovirt-engine/services/pki-resource"

	maxBodyBytes = 16 << 20
)

// apiResponse is the response to an API request.
type apiResponse struct {
	status int
	// element is the root element in XML.
	element string
	body    doc
	// failure, if set, replaces the other fields.
	failure *fault
}

func errorResponse(err error) apiResponse { return apiResponse{failure: asFault(err)} }

func (e *engine) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(apiPath, e.serveAPI)
	mux.HandleFunc(apiPath+"/", e.serveAPI)
	mux.HandleFunc(tokenPath, e.serveToken)
	mux.HandleFunc(logoutPath, e.serveLogout)
	mux.HandleFunc("GET "+caPath, e.serveCA)
	mux.HandleFunc(hostImagePath+"{ticket}", e.serveImage)
	mux.HandleFunc(proxyImagePath+"{ticket}", e.serveImage)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		errorResponse(errorPage(http.StatusNotFound)).write(w, r)
	})
	return mux
}

func (e *engine) serveCA(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query(); query.Get("resource") != "ca-certificate" || query.Get("format") != "X509-PEM-CA" {
		errorResponse(errorPage(http.StatusBadRequest)).write(w, r)
		return
	}
	send(w, http.StatusOK, "application/x-x509-ca-cert", e.server.CA())
}

func (e *engine) serveAPI(w http.ResponseWriter, r *http.Request) {
	c, err := e.newCall(r)
	if err != nil {
		errorResponse(err).write(w, r)
		return
	}
	a := c.serve()
	w.Header().Set("Correlation-Id", c.correlation)
	if a.status == http.StatusCreated {
		w.Header().Set("Location", e.server.URL()+a.body.str("href"))
	}
	a.write(w, r)
}

var (
	versionInPath     = regexp.MustCompile(`^/v(\d+)(/|$)`)
	notInCorrelations = regexp.MustCompile(`[^0-9A-Za-z_-]`)
)

func (e *engine) newCall(r *http.Request) (*call, error) {
	c := &call{engine: e, method: r.Method, header: r.Header}
	c.path, c.query = splitMatrix(strings.TrimPrefix(r.URL.Path, apiPath))
	maps.Copy(c.query, r.URL.Query())

	version := cmp.Or(r.Header.Get("Version"), "4")
	if match := versionInPath.FindStringSubmatch(c.path); match != nil {
		version = match[1]
		c.path = c.path[len("/v")+len(match[1]):]
	}
	if version != "4" {
		return nil, &fault{status: http.StatusBadRequest}
	}
	requested := cmp.Or(r.Header.Get("Correlation-Id"), c.query.Get("correlation_id"))
	c.correlation = notInCorrelations.ReplaceAllString(requested, "")
	c.correlation = cmp.Or(c.correlation[:min(len(c.correlation), 36)], uuid.NewString())

	var err error
	if c.rawBody, err = io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes)); err != nil {
		return nil, errorPage(http.StatusRequestEntityTooLarge)
	}
	return c, nil
}

// splitMatrix takes parameters such as ";max=3" off a path.
func splitMatrix(path string) (string, url.Values) {
	parameters, segments := url.Values{}, strings.Split(path, "/")
	for i, segment := range segments {
		parts := strings.Split(segment, ";")
		segments[i] = parts[0]
		for _, part := range parts[1:] {
			name, value, _ := strings.Cut(part, "=")
			parameters.Set(name, value)
		}
	}
	return strings.Join(segments, "/"), parameters
}

func (a apiResponse) write(w http.ResponseWriter, r *http.Request) {
	if f := a.failure; f != nil {
		if f.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="RESTAPI"`)
		}
		if f.reason == "" {
			send(w, f.status, f.contentType, []byte(f.detail))
			return
		}
		a = apiResponse{status: f.status, element: "fault", body: f.doc()}
	}
	var out bytes.Buffer
	contentType := "application/json"
	if strings.Contains(r.Header.Get("Accept"), contentType) {
		writeJSON(&out, a.body, "")
	} else {
		contentType = "application/xml"
		out.WriteString(xmlHeader)
		writeXML(&out, a.element, a.body, "")
	}
	body := out.Bytes()
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && len(body) > compressAbove {
		w.Header().Set("Content-Encoding", "gzip")
		body = compress(body)
	}
	send(w, a.status, contentType, body)
}

func (f *fault) doc() doc { return doc{"reason": f.reason, "detail": f.detail} }

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	if contentType != "" {
		w.Header().Set("Content-Type", contentType)
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // the server's writer takes every write
}

// compressAbove is the size above which responses are compressed. For smaller ones, setting up the compressor
// costs more than it saves.
const compressAbove = 4 << 10

var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed) // the level is valid
	return writer
}}

// compress gzips a body, as the web server in front of the engine does on request.
func compress(body []byte) []byte {
	var out bytes.Buffer
	writer, _ := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	writer.Reset(&out)
	_, _ = writer.Write(body) // a Buffer takes every write
	_ = writer.Close()
	return out.Bytes()
}
