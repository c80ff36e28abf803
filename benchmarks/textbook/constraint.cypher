CREATE CONSTRAINT textbook_name FOR (n:Textbook) REQUIRE n.name IS UNIQUE
