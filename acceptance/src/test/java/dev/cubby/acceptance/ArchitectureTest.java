package dev.cubby.acceptance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CUBBY =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.cubby");

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.cubby.(**)").should().beFreeOfCycles().check(CUBBY);
  }

  @Test
  void frontsReachNoDriverGuestOrStore() {
    noClasses()
        .that()
        .resideInAPackage("dev.cubby.server.*..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.cubby.worker..",
            "dev.cubby.core.runtime..",
            "dev.cubby.core.guest..",
            "dev.cubby.core.store..",
            "java.sql..")
        .check(CUBBY);
  }

  @Test
  void theSdkShowsOnlyTheJdksTypesAndItsOwn() {
    assertThat(
            CUBBY.getPackage("dev.cubby.sdk").getClasses().stream()
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                .map(JavaClass::getPackageName))
        .contains("dev.cubby.sdk")
        .allMatch(name -> name.equals("dev.cubby.sdk") || name.startsWith("java."));
  }

  @Test
  void theWorkerKnowsNoRuleOrStore() {
    noClasses()
        .that()
        .resideInAPackage("dev.cubby.worker..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.cubby.core.store..", "dev.cubby.core.project..", "dev.cubby.core.sandbox..")
        .check(CUBBY);
  }
}
