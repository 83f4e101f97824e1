import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.IRI;

/** Opens an ontology and saves it under another name, as an editor does. */
public class Resave {
    public static void main(String[] files) throws Exception {
        OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(files[0]))
            .saveOntology(IRI.create(new File(files[1])));
    }
}
