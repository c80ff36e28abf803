<?xml version="1.0" encoding="UTF-8"?>
<!-- Neo4j Community, its Browser and Graph Data Science. They are GPL, so `graphrec db start`
     fetches them and graphrec ships none. Keep the version in step with docker-compose.yml. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphrec</groupId>
  <artifactId>neo4j-server</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <neo4j.version>5.26.30</neo4j.version>
    <browser.version>5.24.0</browser.version>
    <gds.version>2.13.9</gds.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>${neo4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId>
      <artifactId>neo4j-browser</artifactId>
      <version>${browser.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.gds</groupId>
      <artifactId>proc</artifactId>
      <version>${gds.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.gds</groupId>
      <artifactId>proc-sysinfo</artifactId>
      <version>${gds.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.gds</groupId>
      <artifactId>opengds-extension</artifactId>
      <version>${gds.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.gds</groupId>
      <artifactId>open-model-catalog</artifactId>
      <version>${gds.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.gds</groupId>
      <artifactId>open-write-services</artifactId>
      <version>${gds.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
