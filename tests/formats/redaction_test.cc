#include "formats/redaction.h"

#include <gmock/gmock.h>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

TEST(RedactionTest, HidesCredentials) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"at http://bob:s3cret@host:80/a", "at http://(hidden)@host:80/a"},
      {"https://ghp_abc@host/repo", "https://(hidden)@host/repo"},
      {"s3a://AKIA:ab/c+d@bucket/key", "s3a://(hidden)@bucket/key"},
      {"ftp://bob:p@ss@host/a", "ftp://(hidden)@host/a"},
      {"jdbc:oracle:thin:scott/tiger@db:1521", "jdbc:oracle:thin:(hidden)@db:1521"},
      {"jdbc:mysql://db/x?user=a&password=p,w)&ssl=1",
       "jdbc:mysql://db/x?user=a&password=(hidden)&ssl=1"},
      {"Server=db;PWD={a;b};Port=1", "Server=db;PWD=(hidden);Port=1"},
      {"-Djavax.net.ssl.keyStorePassword=abc -Xmx1g",
       "-Djavax.net.ssl.keyStorePassword=(hidden) -Xmx1g"},
      {"fs.s3a.secret.key=abc", "fs.s3a.secret.key=(hidden)"},
      {"AWS_SECRET_ACCESS_KEY='a b' run", "AWS_SECRET_ACCESS_KEY=(hidden) run"},
      {"blob?sv=1&sig=abc%2F", "blob?sv=1&sig=(hidden)"},
      {"password = \"a b\"\nnext", "password = (hidden)\nnext"},
      {R"({"password": "a b", "user": "c"})", R"({"password": (hidden), "user": "c"})"},
      {"Password: abc", "Password: (hidden)"},
      {"sqoop --username a --password abc --table t",
       "sqoop --username a --password (hidden) --table t"},
      {"Authorization: Bearer abc.def", "Authorization: Bearer (hidden)"},
      {"\xff password=a\xfe", "\xff password=(hidden)"}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(RedactCredentials(text), expected);
}

TEST(RedactionTest, HidesCredentialsInEverySyntax) {
  for (const char* text : {"password= S3",
                           "password =\n  S3",
                           "password\n= S3",
                           "password\n: S3",
                           "Authorization:\n Bearer S3",
                           "Authorization: Bearer\nS3",
                           "password =S3",
                           "password=\tS3",
                           "password=ab;S3",
                           "password=ab&S3 x",
                           R"(password="a\"S3")",
                           "password={a}S3",
                           "password1=S3",
                           "password=a&token=S3",
                           "password -> S3",
                           "'password' => 'S3'",
                           "Authorization: Token S3",
                           "Authorization: AWS id:S3",
                           "Authorization: S3",
                           R"({\"token\": \"S3\"})",
                           "token: S3",
                           "accessToken: S3",
                           "pwd: S3",
                           "private_key: S3",
                           "credential: S3",
                           "DB_PASS=S3",
                           "fs.azure.account.key.my-a.blob.core=S3",
                           "http://nn/webhdfs/v1/x?delegation=S3",
                           "https://u@corp:p#S3@h/x",
                           "jdbc:mysql%3A%2F%2Fu%3AS3%40h",
                           "<password>S3</password>",
                           "<name>db.password</name>\n<value>S3</value>",
                           "(spark.db.password,S3)",
                           "[--password, S3]",
                           "['--password', 'S3']"}) {
    EXPECT_THAT(RedactCredentials(text), testing::Not(testing::HasSubstr("S3")));
  }
}

TEST(RedactionTest, KeepsOtherText) {
  for (const char* text :
       {"daily-ingest", "hdfs://nn:8020/user/bob@EXAMPLE.COM/a.jar", "etl/host@EXAMPLE.COM",
        "Failed to renew token: Kind: HDFS_DELEGATION_TOKEN", "exitCode=143 bypass=true",
        "Invalid password for user bob", "InvalidToken: appattempt_1_0001_000001 not found",
        "hadoop.security.authorization=true", "http://rm:8088/proxy/application_1_0001/"}) {
    EXPECT_EQ(RedactCredentials(text), text);
  }
}

TEST(RedactionTest, NoCommandPrintsCredentialsInFreeText) {
  const TemporaryStore original;
  const TemporaryStore store;
  const std::string text = "https://bob:FAKE-PASSWORD@db/?password=FAKE-PASSWORD";
  for (const char* scenario : {"failed", "running"}) {
    store.Change<yarn::pb::App>(store.App(scenario), [&](auto& app) {
      app.set_diagnostics(text);
      app.mutable_submission()->set_name(text);
      app.mutable_submission()->set_type(text);
      app.mutable_submission()->add_tags(text);
    });
    store.Change<yarn::pb::Attempt>(store.Attempt(scenario, 1),
                                    [&](auto& attempt) { attempt.set_tracking_url(text); });
  }
  store.Write(store.Attempt("running", 1), "damage");
  for (const char* format : {"text", "json"}) {
    for (const ArgumentList& command : std::vector<ArgumentList>{{"show", store.GetAppId("failed")},
                                                                 {"diff", original.GetLocation()},
                                                                 {"list"},
                                                                 {"timeline"},
                                                                 {"check"},
                                                                 {"repair"},
                                                                 {"prune", "--keep", "0"}}) {
      const Result result = store.Run(command[0], ArgumentList(command.begin() + 1, command.end()) +
                                                      ArgumentList{"--format", format});
      EXPECT_THAT(result.out, testing::HasSubstr("(hidden)")) << command[0];
      EXPECT_THAT(result.out + result.err, testing::Not(testing::HasSubstr("FAKE-PASS")));
    }
  }
  EXPECT_THAT(store.Run("check", {"--format", "html"}).out,
              testing::Not(testing::HasSubstr("FAKE-PASS")));
  EXPECT_THAT(store.Run("show", {store.GetAppId("failed"), "--show-secrets"}).out,
              testing::HasSubstr(text));
}

}  // namespace
}  // namespace statefsck::test
