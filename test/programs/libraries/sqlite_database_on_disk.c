// Two threads, with a connection each, fill a database that the test never removes. A second execution could not make
// the table again.
// expect: clean
// cflags: -lsqlite3
// needs: libsqlite3-dev
// variant: -DJOURNAL="wal"
// isolation: rewind
#include <assert.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stddef.h>

#ifndef JOURNAL
#define JOURNAL "delete"
#endif

static sqlite3 *connect(void) {
    sqlite3 *database;
    assert(sqlite3_open(JOURNAL ".db", &database) == SQLITE_OK);
    sqlite3_busy_timeout(database, 60000);
    return database;
}

static void *insert(void *unused) {
    sqlite3 *database = connect();
    assert(sqlite3_exec(database, "insert into orders values (1)", NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    return unused;
}

int main(void) {
    sqlite3 *database = connect();
    assert(sqlite3_exec(database, "pragma journal_mode=" JOURNAL "; create table orders (n)", NULL, NULL, NULL) ==
           SQLITE_OK);
    pthread_t thread;
    pthread_create(&thread, NULL, insert, NULL);
    insert(NULL);
    pthread_join(thread, NULL);
    sqlite3_stmt *query;
    assert(sqlite3_prepare_v2(database, "select count(*) from orders", -1, &query, NULL) == SQLITE_OK);
    assert(sqlite3_step(query) == SQLITE_ROW && sqlite3_column_int(query, 0) == 2);
}
