package io.github.hookseal;

import static io.github.hookseal.ApiTest.BODY;
import static io.github.hookseal.ApiTest.SECRET;
import static io.github.hookseal.ApiTest.SIGNER;
import static io.github.hookseal.ApiTest.VERIFIER;
import static io.github.hookseal.ApiTest.assertCode;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SafetyTest {
    private final Map<String, String> headers = SIGNER.sign(BODY);

    private Verifier verifierInSteadyUse() {
        Verifier verifier = Verifier.builder().secrets(SECRET).build();
        for (int call = 0; call < Keys.CALLS_BEFORE_KEPT; call++) {
            verifier.verify(headers, BODY);
        }
        return verifier;
    }

    private static void collectUntil(BooleanSupplier isDone) throws InterruptedException {
        while (!isDone.getAsBoolean()) {
            System.gc();
            Thread.sleep(10);
            // Building one frees those that are gone.
            Verifier.builder().secrets(SECRET).build();
        }
    }

    private static URLClassLoader newLoader() {
        URL jar = Hookseal.class.getProtectionDomain().getCodeSource().getLocation();
        return new URLClassLoader(new URL[] {jar}, null);
    }

    private Object verifyIn(ClassLoader loader) throws ReflectiveOperationException {
        return loader.loadClass(Hookseal.class.getName())
                .getMethod("verifyWebhook", String.class, Map.class, byte[].class).invoke(null, SECRET, headers, BODY);
    }

    @Test
    void aPanicIsAnOrdinaryErrorAndLetsGoOfTheBody() {
        assertCode(ErrorCode.INTERNAL, () -> Native.call(new Frame().number(Call.values().length), BODY));
        System.gc();
        assertEquals(0, VERIFIER.verify(headers, BODY).keyIndex());
    }

    @Test
    void aVerifierForEachRequestTakesNoNativeMemory() {
        long before = About.ask().keptVerifiers();
        var held = new ArrayList<Verifier>();
        for (int request = 0; request < 100; request++) {
            held.add(Verifier.builder().secrets(SECRET).build());
            held.get(request).verify(headers, BODY);
        }
        assertTrue(About.ask().keptVerifiers() <= before);
    }

    @Test
    void nativeVerifiersAreBoundedAndFreed() throws InterruptedException {
        var held = new ArrayList<Verifier>();
        while (held.size() < Keys.MAX_KEPT || About.ask().keptVerifiers() < Keys.MAX_KEPT) {
            held.add(verifierInSteadyUse());
        }
        held.add(verifierInSteadyUse());
        assertTrue(About.ask().keptVerifiers() <= Keys.MAX_KEPT);
        held.clear();
        collectUntil(() -> About.ask().keptVerifiers() < 10);
    }

    @Test
    void noneIsFreedUnderARunningCall() throws Exception {
        byte[] large = new byte[1 << 20];
        Map<String, String> signed = SIGNER.sign(large);
        var calls = CompletableFuture.runAsync(() -> {
            for (int call = 0; call < 300; call++) {
                verifierInSteadyUse().verify(signed, large);
            }
        });
        collectUntil(calls::isDone);
        calls.get();
    }

    @Test
    void twoClassLoadersLoadTheJarAndCanBeUnloaded() throws Exception {
        Reference<ClassLoader> loader = loadTwice();
        collectUntil(() -> loader.refersTo(null));
    }

    private Reference<ClassLoader> loadTwice() throws Exception {
        try (URLClassLoader first = newLoader(); URLClassLoader second = newLoader()) {
            assertEquals(List.of(true, true), List.of(verifyIn(first), verifyIn(second)));
            return new WeakReference<>(first);
        }
    }

    @Test
    void theLibraryLeavesNoFileAndABadFolderIsNamedEveryTime(@TempDir Path folder) throws Exception {
        try (URLClassLoader good = newLoader(); URLClassLoader bad = newLoader()) {
            System.setProperty("hookseal.tmpdir", folder.toString());
            assertEquals(true, verifyIn(good));
            // Only an empty folder can be deleted.
            Files.delete(folder);
            for (int attempt = 0; attempt < 2; attempt++) {
                Throwable thrown = assertThrows(InvocationTargetException.class, () -> verifyIn(bad));
                String message = thrown.getCause().getMessage();
                assertTrue(message.contains(folder + ", which must be writable"), message);
            }
        } finally {
            System.clearProperty("hookseal.tmpdir");
        }
    }
}
