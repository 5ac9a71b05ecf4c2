package example;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Keeps each event under its id, and works through those that are not done. */
@Component
final class Events implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);
    private static final int RETRY_SECONDS = 60;

    private final ScheduledExecutorService worker = Executors.newSingleThreadScheduledExecutor();
    private final String url;
    private final ObjectMapper mapper;

    Events(@Value("${DATABASE:events.sqlite}") String file, ObjectMapper mapper) throws SQLException {
        url = "jdbc:sqlite:" + file + "?busy_timeout=30000&journal_mode=WAL";
        this.mapper = mapper;
        try (Connection db = DriverManager.getConnection(url)) {
            update(db, "CREATE TABLE IF NOT EXISTS events"
                    + " (id TEXT PRIMARY KEY, body BLOB NOT NULL, done INTEGER NOT NULL DEFAULT 0)");
            update(db, "CREATE TABLE IF NOT EXISTS results (event_id TEXT NOT NULL, summary TEXT NOT NULL)");
        }
        worker.scheduleWithFixedDelay(this::workAll, 0, RETRY_SECONDS, TimeUnit.SECONDS);
    }

    void store(String id, byte[] body) throws SQLException {
        try (Connection db = DriverManager.getConnection(url)) {
            update(db, "INSERT INTO events (id, body) VALUES (?, ?) ON CONFLICT DO NOTHING", id, body);
        }
        worker.execute(this::workAll);
    }

    @Override
    public void close() {
        worker.shutdownNow();
    }

    private void workAll() {
        try {
            undone().forEach(this::work);
        } catch (SQLException failure) {
            LOG.error("The events could not be listed, and will be tried again", failure);
        }
    }

    private Map<String, byte[]> undone() throws SQLException {
        var bodies = new LinkedHashMap<String, byte[]>();
        try (Connection db = DriverManager.getConnection(url);
                ResultSet rows = db.createStatement().executeQuery("SELECT id, body FROM events WHERE NOT done")) {
            while (rows.next()) {
                bodies.put(rows.getString("id"), rows.getBytes("body"));
            }
        }
        return bodies;
    }

    /** The result and the mark commit together, and only one process can set the mark. */
    private void work(String id, byte[] body) {
        try (Connection db = DriverManager.getConnection(url)) {
            db.setAutoCommit(false);
            if (update(db, "UPDATE events SET done = 1 WHERE id = ? AND NOT done", id) == 1) {
                update(db, "INSERT INTO results VALUES (?, ?)", id, summarize(mapper.readTree(body)));
            }
            db.commit();
        } catch (SQLException | RuntimeException failure) {
            LOG.error("Event {} failed, and will be tried again", id, failure);
        }
    }

    private static String summarize(JsonNode event) {
        JsonNode subject = event.has("jobId") ? event.get("jobId") : event.at("/data/object/id");
        return event.get("type").asString() + " " + subject.asString("");
    }

    private static int update(Connection db, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = db.prepareStatement(sql)) {
            for (int index = 0; index < values.length; index++) {
                statement.setObject(index + 1, values[index]);
            }
            return statement.executeUpdate();
        }
    }
}
