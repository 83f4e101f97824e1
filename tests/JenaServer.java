import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import org.apache.jena.graph.Node;
import org.apache.jena.graph.NodeFactory;
import org.apache.jena.query.*;
import org.apache.jena.riot.*;
import org.apache.jena.sparql.core.*;
import org.apache.jena.system.Txn;
import org.apache.jena.tdb2.DatabaseMgr;
import org.apache.jena.update.UpdateAction;

/** Given a port and a folder, serves a TDB2 database on loopback, with a transaction for each request. */
public class JenaServer {
    static DatasetGraph store;

    interface Service {
        /** Writes the answer and returns its status. */
        int answer(HttpExchange request, byte[] body, OutputStream out);
    }

    public static void main(String[] arguments) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        store = DatabaseMgr.connectDatasetGraph(arguments[1]);
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])), 0);
        serve(server, "/ds/query", TxnType.READ, JenaServer::query);
        serve(server, "/ds/update", TxnType.WRITE, JenaServer::update);
        serve(server, "/ds/data", TxnType.WRITE, JenaServer::data);
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    static void serve(HttpServer server, String path, TxnType type, Service service) {
        server.createContext(path, request -> {
            byte[] body = request.getRequestBody().readAllBytes();
            var out = new ByteArrayOutputStream();
            int status;
            try {
                status = Txn.calc(store, type, () -> service.answer(request, body, out));
            } catch (RuntimeException error) {
                status = error instanceof QueryParseException || error instanceof RiotException ? 400 : 500;
                out.reset();
                out.write(error.toString().getBytes(UTF_8));
            }
            request.sendResponseHeaders(status, out.size() == 0 ? -1 : out.size());
            out.writeTo(request.getResponseBody());
            request.close();
        });
    }

    static int query(HttpExchange request, byte[] body, OutputStream out) {
        String form = request.getRequestURI().getRawQuery() + "&" + new String(body, UTF_8);
        Query query = QueryFactory.create(values(form, "query").get(0), Syntax.syntaxSPARQL_11);
        var graphs = DatasetDescription.create(values(form, "default-graph-uri"), values(form, "named-graph-uri"));
        if (graphs.isEmpty()) graphs = DatasetDescription.create(query.getGraphURIs(), query.getNamedGraphURIs());
        query.getGraphURIs().clear();
        query.getNamedGraphURIs().clear();
        var dataset = graphs.isEmpty() ? store : DynamicDatasets.dynamicDataset(graphs, store, false);
        try (var run = QueryExecutionFactory.create(query, DatasetFactory.wrap(dataset))) {
            if (query.isSelectType()) ResultSetFormatter.outputAsJSON(out, run.execSelect());
            else if (query.isAskType()) ResultSetFormatter.outputAsJSON(out, run.execAsk());
            else RDFDataMgr.write(out, query.isConstructType() ? run.execConstruct() : run.execDescribe(), Lang.NT);
        }
        return 200;
    }

    static int update(HttpExchange request, byte[] body, OutputStream out) {
        UpdateAction.parseExecute(values(new String(body, UTF_8), "update").get(0), store);
        return 204;
    }

    static int data(HttpExchange request, byte[] body, OutputStream out) {
        List<String> named = values(request.getRequestURI().getRawQuery(), "graph");
        Node graph = named.isEmpty() ? Quad.defaultGraphIRI : NodeFactory.createURI(named.get(0));
        String method = request.getRequestMethod();
        if (!List.of("POST", "PUT", "DELETE").contains(method)) return 405;
        if (method.equals("DELETE") && !store.containsGraph(graph)) return 404;
        if (!method.equals("POST")) store.removeGraph(graph);
        RDFDataMgr.read(store.getGraph(graph), new ByteArrayInputStream(body), Lang.TURTLE);
        return 204;
    }

    static List<String> values(String form, String name) {
        return Arrays.stream(String.valueOf(form).split("&"))
            .filter(field -> field.startsWith(name + "="))
            .map(field -> URLDecoder.decode(field.substring(name.length() + 1), UTF_8))
            .toList();
    }
}
