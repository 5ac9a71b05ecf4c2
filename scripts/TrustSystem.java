import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Usage: java TrustSystem.java PEM_BUNDLE. Has this JDK trust the system's roots, a company proxy's too. */
final class TrustSystem {
    private TrustSystem() {}

    public static void main(String[] arguments) throws Exception {
        var roots = KeyStore.getInstance("JKS");
        roots.load(null, null);
        try (var bundle = Files.newInputStream(Path.of(arguments[0]))) {
            for (var root : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
                roots.setCertificateEntry("root " + roots.size(), root);
            }
        }
        Path store = Path.of(System.getProperty("java.home"), "lib/security/cacerts");
        Files.delete(store); // a hard link into micromamba's cache
        try (var file = Files.newOutputStream(store)) {
            roots.store(file, "changeit".toCharArray());
        }
    }
}
